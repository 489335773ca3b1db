import type { ServerOptions } from "../commands/reach.js";
import { UsageError } from "../core/errors.js";
import { checkOptions } from "./check/options.js";
import { remark } from "./remark.js";
import type { ServerFlags } from "./server-flags.js";

/** A server is named as it is for `check`. */
export function serverOptions(words: string[], { url, header, scope }: ServerFlags): ServerOptions {
  const { cwd, command, endpoint } = checkOptions(words, { url, header });
  if (scope && (command || endpoint)) {
    throw new UsageError("--scope is for this project. Another server decides your scopes itself.");
  }
  const scopes = scope?.flatMap((list) => list.match(/[^\s,]+/g) ?? []);
  return { cwd, command, endpoint, scopes, notify: remark };
}
