// How a command gets hold of the project around a folder, while other commands that write wait.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { UsageError } from "../core/errors.js";
import type { Plan } from "../core/plan.js";
import { findProject, recordFolder, requireProject } from "../project/find.js";
import { type Project, projectPlan } from "../project/project.js";
import { findUp } from "../system/files.js";
import { type Save, transaction, type TransactionOptions } from "../system/transaction.js";
import { manifests, targetOf } from "../targets/registry.js";

export interface EditOptions extends TransactionOptions {
  cwd: string;
}

const marks = [recordFolder, ...manifests];

/** Locks the package around the working directory. Outside one, `work` has to refuse. */
async function inPackage<T>(
  options: EditOptions,
  work: (save: Save) => T | Promise<T>,
): Promise<T> {
  const root = findUp(marks, options.cwd);
  if (!root) {
    return work(() => {
      throw new Error("There is no package to write in.");
    });
  }
  return transaction(root, options, (save) => {
    // If the marks are gone, the transaction has just undone a killed creation. Stop here, or
    // `work` would find and edit a project in a parent folder.
    if (marks.some((mark) => existsSync(join(root, mark)))) return work(save);
    throw new UsageError(`The creation of ${root} did not finish. Run create-mcp-server again.`);
  });
}

/** Lets `edit` change the project in memory, and then writes all its changes or none. */
export const editProject = <T extends object>(
  options: EditOptions,
  edit: (project: Project) => T | Promise<T>,
): Promise<T & { plan: Plan }> =>
  inPackage(options, async (save) => {
    const project = requireProject(options.cwd, manifests);
    targetOf(project.answers).items.checkIndexes?.(project);
    const result = await edit(project);
    const plan = projectPlan(project);
    save(plan);
    return { ...result, plan };
  });

/** Reads the project before questions are asked. It keeps no lock, so write with `editProject`. */
export const readProject = (options: EditOptions): Promise<Project> =>
  inPackage(options, () => requireProject(options.cwd, manifests));

/** The same, for a command that also works in servers that we did not generate. */
export const readProjectIfOurs = (options: EditOptions): Promise<Project | undefined> =>
  inPackage(options, () => findProject(options.cwd, manifests));
