import { existsSync, readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import type { Project } from "../project/project.js";
import { targetOf } from "../targets/registry.js";

/** A folder of sources that is newer than the build. Without a build, they all are. */
export function changedSinceBuild({ root, answers }: Project): string | undefined {
  const { entry, sources } = targetOf(answers).toolchain(answers);
  const modified = (path: string): number =>
    statSync(join(root, path), { throwIfNoEntry: false })?.mtimeMs ?? 0;
  const builtAt = modified(entry);
  return sources.find(
    (folder) =>
      existsSync(join(root, folder)) &&
      readdirSync(join(root, folder), { recursive: true, encoding: "utf8" }).some(
        (path) => modified(join(folder, path)) > builtAt,
      ),
  );
}
