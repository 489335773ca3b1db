// The files of internal/tools. Each registers itself, so there is no index to keep.
import { posix } from "node:path";
import { UsageError } from "../../core/errors.js";
import { kebabCase } from "../../core/names.js";
import { fingerprint } from "../../project/fingerprints.js";
import type { Project } from "../../project/project.js";
import { listFiles } from "../../system/files.js";
import { modulePath } from "./module.js";
import { declaredIn, type Definition, definitionsIn, importsIn, usedIn } from "./syntax.js";

const folder = "internal/tools";

/** With hyphens: the go command would leave `list_windows.go` out of a build for Linux. */
export const sourcePath = (name: string): string => `${folder}/${kebabCase(name)}.go`;
export const testOf = (path: string): string => path.replace(/\.go$/, "_test.go");

/** The author's Go files below a folder, as they stand in the draft. */
function sources({ root, files }: Project, below: string): [string, string][] {
  const paths = new Set([...listFiles(root, below), ...files.changes().map(({ path }) => path)]);
  return [...paths]
    .filter((path) => path.startsWith(`${below}/`) && path.endsWith(".go"))
    .filter((path) => !path.startsWith("internal/runtime/") && files.read(path) !== undefined)
    .map((path) => [path, files.read(path)!]);
}

const packageFiles = (project: Project): [string, string][] =>
  sources(project, folder).filter(([path]) => posix.dirname(path) === folder);

const definitions = (project: Project): (Definition & { path: string })[] =>
  packageFiles(project)
    .filter(([path]) => !path.endsWith("_test.go"))
    .flatMap(([path, text]) => definitionsIn(text).map((found) => ({ ...found, path })));

export const ownersOf = (project: Project): Map<string, string> =>
  new Map(definitions(project).map(({ name, path }) => [name, path]));

export const ownerOfUri = (project: Project, uri: string): string | undefined =>
  definitions(project).find((found) => found.uri === uri)?.path;

/** Adds files to the package, unless a tool's name or a Go identifier of theirs is taken. */
export function addFiles(project: Project, files: Map<string, string>): void {
  const owners = ownersOf(project);
  const declarers = new Map(
    packageFiles(project).flatMap(([path, text]) => declaredIn(text).map((name) => [name, path])),
  );
  for (const [path, text] of files) {
    const taken = definitionsIn(text).find(({ name }) => owners.has(name))?.name;
    if (taken) {
      throw new UsageError(
        `${taken} already exists, in ${owners.get(taken)}. Choose another name.`,
      );
    }
    const clash = declaredIn(text).find((name) => declarers.has(name));
    if (clash) {
      throw new UsageError(
        `${path} would declare ${clash.replace(/^\./, "Services.")}, as ${declarers.get(clash)} does. Choose another name.`,
      );
    }
    project.files.create(path, text);
    project.fingerprints[path] = fingerprint(text);
  }
}

export function filesOfItem(project: Project, name: string): string[] {
  const owners = ownersOf(project);
  const isUsual = [...owners.values()].includes(sourcePath(name));
  const path = isUsual ? sourcePath(name) : owners.get(name);
  if (!path) return [];
  const others = [...owners].filter(([other, owner]) => owner === path && other !== name);
  if (!isUsual && others.length > 0) {
    throw new UsageError(
      `${name} shares ${path} with ${others.map(([other]) => other).join(", ")}. Remove "${posix.basename(path, ".go")}" to take them all out, or edit that file.`,
    );
  }
  return [path, testOf(path)];
}

export function removeFiles({ files }: Project, paths: string[]): string[] {
  return paths.flatMap((path) => {
    const defined = definitionsIn(files.read(path) ?? "");
    files.delete(path);
    return defined.map(({ name }) => name);
  });
}

/** The files that would not compile without the deleted `paths`, and those that mention `names`. */
export function filesUsing(
  project: Project,
  paths: string[],
  names: string[],
): { importers: string[]; mentionedIn: string[] } {
  const changes = project.files.changes().filter(({ path }) => paths.includes(path));
  const identifiers = changes
    .filter(({ path }) => posix.dirname(path) === folder)
    .flatMap((change) => declaredIn(("before" in change && change.before) || ""));
  const isGone = (dir: string) =>
    listFiles(project.root, dir).every((path) => project.files.read(path) === undefined);
  const packages = [...new Set(paths.map((path) => posix.dirname(path)))]
    .filter((dir) => dir.startsWith("internal/runtime/") && isGone(dir))
    .map((dir) => `${modulePath(project)}/${dir}`);

  function needsThem([path, text]: [string, string]): boolean {
    if (importsIn(text).some((source) => packages.includes(source))) return true;
    const used = usedIn(text);
    return posix.dirname(path) === folder && identifiers.some((name) => used.has(name));
  }
  const all = sources(project, "internal");
  const words = new Set(names);
  return {
    importers: all.filter(needsThem).map(([path]) => path),
    mentionedIn: all
      .filter(([, text]) => text.match(/\w+/g)?.some((word) => words.has(word)))
      .map(([path]) => path),
  };
}
