import { existsSync } from "node:fs";
import { join } from "node:path";
import { Draft } from "../core/draft.js";
import { UsageError } from "../core/errors.js";
import { findUp, readText } from "../system/files.js";
import { openProject, type Project, statePath } from "./project.js";

export const recordFolder = ".mcp-gen";

/**
 * The project around `cwd`. A folder with one of the `manifests` and no record is a package that we
 * did not make, and the search ends there.
 */
export function findProject(cwd: string, manifests: string[] = []): Project | undefined {
  const root = findUp([recordFolder, ...manifests], cwd);
  if (!root || !existsSync(join(root, recordFolder))) return undefined;
  return openProject(root, new Draft((path) => readText(join(root, path))));
}

export function requireProject(cwd: string, manifests: string[] = []): Project {
  const project = findProject(cwd, manifests);
  if (project) return project;
  throw new UsageError(
    `This command needs a project made by create-mcp-server. It looked for ${statePath} from ${cwd} upwards, as far as the nearest package.`,
  );
}
