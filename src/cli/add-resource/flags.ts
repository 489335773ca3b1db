import { command } from "../frame.js";

export const addResourceCommand = command("add-resource", "Add a resource and its test")
  .argument("[name]", "such as invoice")
  .option("--uri <uri>", "a URI, or a template such as billing://invoices/{id}")
  .option("--description <text>", "what it holds")
  .option("--mime-type <type>", "the type of its content", "text/plain")
  .action(async (name, flags) => (await import("./run.js")).run(name, flags));
