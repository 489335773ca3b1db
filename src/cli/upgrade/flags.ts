import { withAnswerFlags } from "../answer-flags.js";
import { collect, command } from "../frame.js";

export const upgradeCommand = withAnswerFlags(
  command("upgrade", "Bring the runtime and dependencies up to date, or change an answer"),
  { showDefaults: false },
)
  .option("--without <features>", "take optional features out; several with commas", collect)
  .action(async (flags) => (await import("./run.js")).run(flags));
