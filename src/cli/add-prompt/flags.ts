import { command } from "../frame.js";

export const addPromptCommand = command("add-prompt", "Add a prompt and its test")
  .argument("[name]", "such as review_invoice")
  .option("--description <text>", "what it is for")
  .option("--input <fields>", 'its arguments, such as "invoice:string,tone?:kind|firm"')
  .action(async (name, flags) => (await import("./run.js")).run(name, flags));
