import { kinds } from "../core/tool-spec.js";
import { command } from "./frame.js";

const fields = 'such as "customer:string,limit?:int,tags:string[],status:open|closed"';

export const addToolCommand = command("add-tool", "Add a tool and its test")
  .argument("[name]", "such as send_invoice")
  .option("--kind <kind>", `${kinds.join(", ")} (default: write)`)
  .option("--description <text>", "what it does, for the model")
  .option("--input <fields>", `its arguments, ${fields}`)
  .option("--output <fields>", "the fields of its result")
  .action(async (name, flags) => (await import("./add-tool.js")).addTool(name, flags));

export const addResourceCommand = command("add-resource", "Add a resource and its test")
  .argument("[name]", "such as invoice")
  .option("--uri <uri>", "a URI, or a template such as billing://invoices/{id}")
  .option("--description <text>", "what it holds")
  .option("--mime-type <type>", "the type of its content", "text/plain")
  .action(async (name, flags) => (await import("./add-item.js")).addResource(name, flags));

export const addPromptCommand = command("add-prompt", "Add a prompt and its test")
  .argument("[name]", "such as review_invoice")
  .option("--description <text>", "what it is for")
  .option("--input <fields>", 'its arguments, such as "invoice:string,tone?:kind|firm"')
  .action(async (name, flags) => (await import("./add-item.js")).addPrompt(name, flags));

export const removeCommand = command("remove", "Remove a tool, resource, prompt or starter set")
  .argument("[name]", "such as send_invoice or shop")
  .option("--force", "also delete files that you have edited")
  .action(async (name, flags) => (await import("./remove.js")).remove(name, flags));
