import { command } from "../frame.js";

export const removeCommand = command(
  "remove",
  "Remove a tool, resource, prompt, view or starter set",
)
  .argument("[name]", "such as send_invoice or shop")
  .option("--force", "also delete files that you have edited")
  .action(async (name, flags) => (await import("./run.js")).run(name, flags));
