import { existsSync } from "node:fs";
import { join } from "node:path";
import { Draft } from "../core/draft.js";
import { UsageError } from "../core/errors.js";
import { openProject, type Project, statePath } from "../core/project.js";
import { findUp, readText } from "./files.js";

/** The project around `cwd`, unless the nearest package.json belongs to one that we did not make. */
export function findProject(cwd: string): Project | undefined {
  const root = findUp("package.json", cwd);
  if (!root || !existsSync(join(root, ".mcp-gen"))) return undefined;
  return openProject(root, new Draft((path) => readText(join(root, path))));
}

export function requireProject(cwd: string): Project {
  const project = findProject(cwd);
  if (project) return project;
  throw new UsageError(
    `This command needs a project made by create-mcp-server. It looked from ${cwd} upwards for the nearest package.json, with ${statePath} beside it.`,
  );
}
