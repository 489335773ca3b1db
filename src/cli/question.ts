import { UsageError } from "../core/errors.js";
import type { TextQuestion } from "./prompts.js";
import { type CommonFlags, isInteractive } from "./frame.js";

/**
 * A value from its flag, or else from a question. Where nothing may be asked it is the fallback,
 * and without one a usage error that names `flag`.
 */
export async function textValue(
  flags: CommonFlags,
  given: string | undefined,
  { flag, message, ...question }: TextQuestion & { flag: string; message: string },
): Promise<string> {
  if (given !== undefined) return given;
  if (isInteractive(flags)) return (await import("./prompts.js")).askText(message, question);
  if (question.fallback !== undefined) return question.fallback;
  const example = question.placeholder ? `, such as ${question.placeholder}` : "";
  throw new UsageError(`${flag} is missing${example}. See --help.`);
}
