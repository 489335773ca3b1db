import { spawnSync } from "node:child_process";
import { realpathSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { findUp, nearestExisting } from "../system/files.js";

const secretName =
  /token(?!s|iz)|auth.tokens|secret|passw|passphrase|credential|webhook|cookie|authorization|(api|access|private).?key|(^|[_-])(keys?|pat|pass|pwd|auth|dsn)$/i;
const urlWithSecret = /:\/\/[^/\s]*:[^/\s]*@|:\/\/.*[?&][\w-]*(token|key|secret|password|sig)=/i;
/** As in a header, a connection string, or NAME=VALUE among the arguments. */
const textWithSecret =
  /\b(Bearer|Basic) [\w.~+/=-]{16,}|(password|pwd|secret|token|api.?key)"?(=|":)\s*[^\s$]|https?:\/\/[\w-]{20,}@/i;

/** A server's own word on a setting counts. Of any other, the name is all we know. */
export function isSecret(
  name: string | undefined,
  value: string,
  setting?: { secret: boolean },
): boolean {
  if (!value || /^\$\{[\w:]+\}$/.test(value)) return false;
  if (urlWithSecret.test(value) || textWithSecret.test(value)) return true;
  return setting?.secret ?? (name !== "MCP_AUTH" && secretName.test(name ?? ""));
}

/** Whether git tracks the file, or `git add` would. A link stands for the file that it leads to. */
export function gitWouldTrack(file: string): boolean {
  const present = nearestExisting(file);
  const real = join(realpathSync(present), relative(present, file));
  const cwd = present === file ? dirname(real) : realpathSync(present);
  if (!findUp(".git", cwd)) return false;
  // This also fails for a tracked file that a pattern matches, and where git cannot be run.
  return spawnSync("git", ["check-ignore", "--quiet", "--", real], { cwd }).status !== 0;
}
