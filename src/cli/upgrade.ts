import { withAnswerFlags } from "./answer-flags.js";
import { command } from "./frame.js";

export const upgradeCommand = withAnswerFlags(
  command("upgrade", "Bring the runtime and dependencies up to date, or change an answer"),
  { showDefaults: false },
).action(async (flags) => (await import("./upgrade-run.js")).upgrade(flags));
