import type { ServerOptions } from "../commands/reach.js";
import { UsageError } from "../core/errors.js";
import { checkOptions } from "./check/options.js";
import type { ServerFlags } from "./server-flags.js";

/** Takes out the control characters, with which a server's text could drive the terminal. */
export const printable = (text: string): string => text.replace(/[^\P{Cc}\n\t]/gu, "");

/** For all but the result, which has stdout to itself. */
export const remark = (text: string): void => console.error(printable(text));

/** A server is named as it is for `check`. */
export function serverOptions(words: string[], { url, header, scope }: ServerFlags): ServerOptions {
  const { cwd, command, endpoint } = checkOptions(words, { url, header });
  if (scope && (command || endpoint)) {
    throw new UsageError("--scope is for this project. Another server decides your scopes itself.");
  }
  const scopes = scope?.flatMap((list) => list.match(/[^\s,]+/g) ?? []);
  return { cwd, command, endpoint, scopes, notify: remark };
}
