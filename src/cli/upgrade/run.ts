import { upgrade } from "../../commands/upgrade.js";
import { type AnswerFlags, answersFrom, type FeatureFlags } from "../../core/answers.js";
import { type CommonFlags, writeOptions } from "../frame.js";
import { reportUpgrade } from "./report.js";

export async function run(flags: CommonFlags & AnswerFlags & FeatureFlags): Promise<void> {
  reportUpgrade(flags, await upgrade(answersFrom(flags), { ...flags, ...writeOptions(flags) }));
}
