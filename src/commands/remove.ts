import { UsageError } from "../core/errors.js";
import { snakeCase } from "../core/names.js";
import type { Plan } from "../core/plan.js";
import { isUntouched } from "../project/fingerprints.js";
import type { Project } from "../project/project.js";
import { targetOf } from "../targets/registry.js";
import { type EditOptions, editProject } from "./editing.js";

export interface Removal {
  /** The tools, resources, prompts and handle types that go. */
  names: string[];
  /** Files that hold the user's work. */
  edited: string[];
  /** Files that stay and still mention something that goes. */
  mentionedIn: string[];
}

/** Takes a tool, resource, prompt, handle type or starter set out of a project in memory. */
export function removeItem(project: Project, typed: string): Removal {
  const { files, sets, fingerprints } = project;
  const { items } = targetOf(project.answers);
  const name = snakeCase(typed);
  const all = Object.hasOwn(sets, name) ? sets[name]! : items.filesOf(project, name);
  const paths = all.filter((path) => files.read(path) !== undefined);
  if (all.length === 0) {
    const known = new Set([...Object.keys(sets), ...items.list(project).keys()]);
    throw new UsageError(
      `There is no tool, resource, prompt or starter set "${typed}" here. This project has: ${[...known].join(", ") || "none"}.`,
    );
  }

  const edited = paths.filter((path) => !isUntouched(project, path, items));
  const names = items.remove(project, all);
  for (const path of all) delete fingerprints[path];
  for (const [set, members] of Object.entries(sets)) {
    sets[set] = members.filter((path) => !all.includes(path));
    if (sets[set].length === 0) delete sets[set];
  }

  // A name of one word, such as "order", is also an ordinary word.
  const distinctive = names.filter((name) => name.includes("_"));
  const { importers, mentionedIn } = items.usersOf(project, paths, distinctive);
  if (importers.length > 0) {
    throw new UsageError(
      `${name} cannot be removed while these files import it: ${importers.join(", ")}. Change or remove them first.`,
    );
  }
  return { names, edited, mentionedIn };
}

export const editedWarning = (edited: string[]): string =>
  `These files hold your own work: ${edited.join(", ")}.`;

/** Removes an item, unless that would delete the author's work without `force` or their consent. */
export const remove = (
  name: string,
  options: EditOptions & { force?: boolean; agreed: string[] },
): Promise<Removal & { plan: Plan }> =>
  editProject(options, (project) => {
    const removal = removeItem(project, name);
    const { edited } = removal;
    if (options.force || options.dryRun || edited.every((path) => options.agreed.includes(path))) {
      return removal;
    }
    const message = `${editedWarning(edited)} Nothing was removed. To delete them, add --force.`;
    throw new UsageError(message, { edited });
  });
