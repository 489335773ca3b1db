import { type AnswerFlags, answersFrom, type FeatureFlags } from "../../core/answers.js";
import { withAnswerFlags } from "../answer-flags.js";
import { collect, command, type CommonFlags, writeOptions } from "../frame.js";

export const upgradeCommand = withAnswerFlags(
  command("upgrade", "Bring the runtime and dependencies up to date, or change an answer"),
  { showDefaults: false },
)
  .option("--without <features>", "take optional features out; several with commas", collect)
  .action(async (flags: CommonFlags & AnswerFlags & FeatureFlags) => {
    const { upgrade } = await import("../../commands/upgrade.js");
    const { reportUpgrade } = await import("./report.js");
    reportUpgrade(flags, await upgrade(answersFrom(flags), { ...flags, ...writeOptions(flags) }));
  });
