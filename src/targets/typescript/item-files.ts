import { posix } from "node:path";
import { UsageError } from "../../core/errors.js";
import type { Project } from "../../project/project.js";
import { listFiles } from "../../system/files.js";
import { itemFolders, listExports, removeExports } from "./exports.js";
import { fileStem } from "./identifiers.js";
import { definitionsIn, importsIn } from "./syntax.js";

export const testPath = (name: string): string => `test/${fileStem(name)}.test.ts`;

interface Owners {
  names: Map<string, string>;
  variables: Map<string, string>;
}

// Worked out once per project: an import adds tools by the thousand.
const cache = new WeakMap<Project, Owners>();

/** The file that defines each name and each exported variable. */
export function ownersOf(project: Project): Owners {
  if (!cache.has(project)) {
    const owners: Owners = { names: new Map(), variables: new Map() };
    for (const [path, variables] of itemFolders.flatMap((dir) => [...listExports(project, dir)])) {
      const source = project.files.read(path) ?? "";
      for (const { name } of definitionsIn(source)) owners.names.set(name, path);
      for (const variable of variables) owners.variables.set(variable, path);
    }
    cache.set(project, owners);
  }
  return cache.get(project)!;
}

/** The file of the resource that has this URI. */
export const ownerOfUri = (project: Project, uri: string): string | undefined =>
  [...listExports(project, "src/resources").keys()].find((path) =>
    definitionsIn(project.files.read(path) ?? "").some((each) => each.uri === uri),
  );

/** The source file and the test of a tool, resource or prompt; nothing if it is unknown. */
export function filesOfItem(project: Project, name: string): string[] {
  const { names, variables } = ownersOf(project);
  const exported = new Set(variables.values());
  const usual = itemFolders
    .map((folder) => `${folder}/${fileStem(name)}.ts`)
    .filter((path) => exported.has(path) || project.files.read(path) !== undefined);
  if (usual.length > 1) {
    throw new UsageError(
      `${name} could be ${usual.join(" or ")}. Delete the one you mean by hand.`,
    );
  }
  const path = usual[0] ?? names.get(name);
  if (!path) return [];

  const stem = posix.basename(path, ".ts");
  const others = [...names].filter(([other, owner]) => owner === path && other !== name);
  if (!usual[0] && others.length > 0) {
    throw new UsageError(
      `${name} shares ${path} with ${others.map(([other]) => other).join(", ")}. Remove "${stem}" to take them all out, or edit that file.`,
    );
  }
  return [path, `test/${stem}.test.ts`];
}

/** Deletes these files and their export lines, and gives the names that they defined. */
export function removeFiles(project: Project, paths: string[]): string[] {
  removeExports(project, paths);
  return paths.flatMap((path) => {
    const defined = definitionsIn(project.files.read(path) ?? "");
    project.files.delete(path);
    return defined.map(({ name }) => name);
  });
}

/** The text of each of the user's source files and tests that is on disk and still in the draft. */
function authorsSources({ root, files }: Project): [string, string][] {
  return ["src", "test"]
    .flatMap((folder) => listFiles(root, folder))
    .filter((path) => /\.[cm]?[jt]sx?$/.test(path) && !path.startsWith("src/runtime/"))
    .map((path) => [path, files.read(path) ?? ""]);
}

/** Whether a file imports a module that `isWanted`. Only a file that has one of `words` can. */
function imports(
  [path, text]: [string, string],
  words: string[],
  isWanted: (source: string) => boolean,
): boolean {
  if (!words.some((word) => text.includes(word))) return false;
  // In a file that does not parse, any quoted text may be an import.
  return (importsIn(path, text) ?? text.split(/["'`]/)).some(isWanted);
}

export const importsPackage = (project: Project, name: string): boolean =>
  authorsSources(project).some((file) =>
    imports(file, [name], (source) => `${source}/`.startsWith(`${name}/`)),
  );

/** The files that import one of `paths`, and those that mention one of `names`. */
export function filesUsing(project: Project, paths: string[], names: string[]) {
  const sources = authorsSources(project);
  const stems = paths.map((path) => posix.basename(path, ".ts"));
  const leadsThere = (from: string) => (source: string) =>
    source.startsWith(".") &&
    paths.includes(`${posix.join(posix.dirname(from), source).replace(/\.[jt]s$/, "")}.ts`);
  const words = new Set(names);
  return {
    importers: sources
      .filter((file) => imports(file, stems, leadsThere(file[0])))
      .map(([path]) => path),
    mentionedIn: sources
      .filter(([, text]) => text.match(/\w+/g)?.some((word) => words.has(word)))
      .map(([path]) => path),
  };
}
