import { command } from "../frame.js";

export const addViewCommand = command("add-view", "Add a page that shows a tool's result")
  .argument("[name]", "such as invoices")
  .option("--tool <name>", "the tool whose result it shows")
  .action(async (name, flags) => (await import("./run.js")).run(name, flags));
