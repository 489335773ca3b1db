import { UsageError } from "../core/errors.js";
import { snakeCase } from "../core/names.js";
import { isUntouched, type Project } from "../core/project.js";
import { definitionsIn, removeExport } from "../targets/typescript/exports.js";
import { filesOfItem, filesUsing, ownersOf } from "../targets/typescript/item-files.js";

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
  const name = snakeCase(typed);
  const all = Object.hasOwn(sets, name) ? sets[name]! : filesOfItem(project, name);
  const paths = all.filter((path) => files.read(path) !== undefined);
  if (all.length === 0) {
    const known = new Set([...Object.keys(sets), ...ownersOf(project).names.keys()]);
    throw new UsageError(
      `There is no tool, resource, prompt or starter set "${typed}" here. This project has: ${[...known].join(", ") || "none"}.`,
    );
  }

  const names = paths.flatMap((path) => definitionsIn(files.read(path)!).map((item) => item.name));
  const edited = paths.filter((path) => !isUntouched(project, path));
  for (const path of all) {
    files.delete(path);
    removeExport(project, path);
    delete fingerprints[path];
  }
  for (const [set, members] of Object.entries(sets)) {
    sets[set] = members.filter((path) => !all.includes(path));
    if (sets[set].length === 0) delete sets[set];
  }

  const { importers, mentionedIn } = filesUsing(project, paths, names);
  if (importers.length > 0) {
    throw new UsageError(
      `${name} cannot be removed while these files import it: ${importers.join(", ")}. Change or remove them first.`,
    );
  }
  return { names, edited, mentionedIn };
}
