import { collect, command } from "../frame.js";
import { withServerFlags } from "../server-flags.js";

export const callCommand = withServerFlags(
  command("call", "Call a tool of this project or any server", { writes: false }),
)
  .usage("TOOL [NAME=VALUE ...] [options] [--url URL | -- COMMAND ARGS]")
  .argument("<tool>", "its name")
  .argument("[values...]", "NAME=VALUE, read by the tool's schema; repeat a name to fill a list")
  .option("--args <json>", "arguments as one JSON object, sent as they are")
  .option("-y, --yes", "confirm whatever the tool asks to have confirmed")
  .option("--answer <name=value>", "for a field of a form that the tool shows; repeatable", collect)
  .option("--dry-run", "show the arguments, and call nothing")
  .action(async (tool, words, flags) => (await import("./run.js")).run(tool, words, flags));
