import { existsSync } from "node:fs";
import { join } from "node:path";
import { UsageError } from "../core/errors.js";
import type { Project } from "../core/project.js";
import { findUp } from "../system/files.js";
import { requireProject } from "../system/project.js";
import { type Save, transaction } from "../system/transaction.js";
import { type CommonFlags, writeOptions } from "./frame.js";

/** Runs `work` while every other command that writes in `root` waits. */
export const editFolder = <T>(
  root: string,
  flags: CommonFlags,
  work: (save: Save) => T | Promise<T>,
): Promise<T> => transaction(root, writeOptions(flags), work);

/** The same for the package around the working directory. Outside one, `work` has to refuse. */
export async function editPackage<T>(
  flags: CommonFlags,
  work: (save: Save) => T | Promise<T>,
): Promise<T> {
  const root = findUp("package.json", process.cwd());
  if (!root) {
    return work(() => {
      throw new Error("There is no package to write in.");
    });
  }
  return editFolder(root, flags, (save) => {
    // Or the search would go on, and find a package further up.
    if (existsSync(join(root, "package.json"))) return work(save);
    throw new UsageError(`The creation of ${root} did not finish. Run create-mcp-server again.`);
  });
}

/** Gives `work` the project as it is once all other commands wait. */
export const editProject = <T>(
  flags: CommonFlags,
  work: (project: Project, save: Save) => T | Promise<T>,
): Promise<T> => editPackage(flags, (save) => work(requireProject(process.cwd()), save));

/** The project, to ask questions about. Nobody waits for the answers, so write with `editProject`. */
export const readProject = (flags: CommonFlags): Promise<Project> =>
  editProject(flags, (project) => project);
