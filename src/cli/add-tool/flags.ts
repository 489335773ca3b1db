import { effects, kinds } from "../../core/tool-spec.js";
import { command } from "../frame.js";

const fields = 'such as "customer:string,limit?:int,tags:string[],status:open|closed"';

export const addToolCommand = command("add-tool", "Add a tool and its test")
  .argument("[name]", "such as send_invoice")
  .option("--kind <kind>", `${kinds.join(", ")} (default: write)`)
  .option("--effect <effect>", `with --kind task: ${effects.join(", ")} (default: write)`)
  .option("--description <text>", "what it does, for the model")
  .option("--input <fields>", `its arguments, ${fields}`)
  .option("--output <fields>", "the fields of its result")
  .action(async (name, flags) => (await import("./run.js")).run(name, flags));
