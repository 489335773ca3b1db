import { check, checkWithInspector } from "../../commands/check.js";
import { finish } from "../frame.js";
import { type CheckFlags, checkOptions } from "./options.js";
import { formatCheck, formatSmoke } from "./report.js";

export async function run(words: string[], flags: CheckFlags): Promise<void> {
  const options = checkOptions(words, flags);

  if (flags.inspector) {
    const result = await checkWithInspector(options);
    finish(flags, result, formatSmoke(result));
  } else {
    const result = await check(options);
    finish(flags, result, formatCheck(result));
  }
}
