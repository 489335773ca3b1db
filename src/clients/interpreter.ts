import { existsSync, realpathSync } from "node:fs";
import { basename, delimiter, isAbsolute, join } from "node:path";

/** Whether a path names one version or one shell of a version manager, and goes when that does. */
export const isShortLived = (path: string): boolean => /\d+\.\d+\.\d+|fnm_multishells/.test(path);

/** The program, by a link on PATH that outlives an upgrade if its own path does not. */
export function lastingPath(program: string): string {
  if (!isShortLived(program)) return program;
  const link = (process.env.PATH ?? "")
    .split(delimiter)
    .map((folder) => join(folder, basename(program)))
    .filter((path) => isAbsolute(path) && !isShortLived(path) && existsSync(path))
    .find((path) => realpathSync(path) === realpathSync(program));
  return link ?? program;
}
