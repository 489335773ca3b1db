import { posix } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { type Answers, answersFrom } from "../core/answers.js";
import { Draft } from "../core/draft.js";
import { messageOf, UsageError } from "../core/errors.js";
import { damaged, isObject, jsonText, parseObject } from "../core/json.js";
import { type Change, isProjectPath, type Plan } from "../core/plan.js";
import { styledLike } from "../core/text.js";
import { isNewer } from "../core/version.js";
import { listFiles } from "../system/files.js";
import { manifest } from "../system/own-package.js";

export const statePath = ".mcp-gen/project.json";
// One file, so that no search, linter or test runner takes these texts for source.
const pristinePath = ".mcp-gen/pristine.json";
// Each command that adds items records them in a new file here, so that git can merge two branches.
const addedFolder = ".mcp-gen/added";
const format = 1;

/** A generated project that is being edited in memory. */
export interface Project {
  root: string;
  files: Draft;
  /** The version of the generator that last wrote the managed files. */
  version: string;
  answers: Answers;
  /** The files of each starter set that is still there. */
  sets: Record<string, string[]>;
  /** A hash of each tool, resource, prompt and test as we wrote it. */
  fingerprints: Record<string, string>;
}

export const newProject = (
  root: string,
  version: string,
  answers: Answers,
  files = new Draft(),
): Project => ({
  root,
  files,
  version,
  answers,
  sets: {},
  fingerprints: {},
});

/** These paths are deleted and rewritten, so none may lead out of the project. */
function checkPaths(file: string, paths: unknown[]): void {
  const bad = paths.find((path) => !isProjectPath(path));
  if (bad !== undefined) throw damaged(file, `${bad} is not a path in the project`);
}

/** The fingerprints in each file of `addedFolder`. */
const readAdded = (root: string, files: Draft): [string, Record<string, string>][] =>
  listFiles(root, addedFolder)
    .filter((path) => path.endsWith(".json") && files.read(path) !== undefined)
    .map((path) => [path, parseObject(path, files.read(path))]);

export function openProject(root: string, files: Draft): Project {
  const state = parseObject(statePath, files.read(statePath));
  if (state.format > format) {
    throw new UsageError(
      `${statePath} has format ${state.format}, from a newer mcp-gen. Update mcp-gen and try again.`,
    );
  }
  const { version, answers, sets = {}, fingerprints = {} } = state;
  const required = ["packageName", "serverName", "description", "transport", "store", "auth"];
  const missing = [...required, "packageManager"].find((key) => typeof answers?.[key] !== "string");
  if (missing) throw damaged(statePath, `it has no answers.${missing}`);
  if (answers.id !== undefined && !/^[0-9a-f]{8}$/.test(answers.id)) {
    throw damaged(statePath, "answers.id is not 8 hex digits");
  }
  const { features = [] } = answers;
  if (!Array.isArray(features) || features.some((name) => typeof name !== "string")) {
    throw damaged(statePath, "answers.features is not a list of names");
  }
  if (state.format !== format || !/^\d+\.\d+\.\d+/.test(version)) {
    throw damaged(statePath, "its format or version is unknown");
  }
  if (!isObject(fingerprints) || !isObject(sets) || !Object.values(sets).every(Array.isArray)) {
    throw damaged(statePath, "its sets or fingerprints have the wrong form");
  }
  checkPaths(statePath, Object.values(sets).flat());
  try {
    Object.assign(answers, answersFrom({ ...answers, pm: answers.packageManager }));
  } catch (error) {
    const { message } = damaged(statePath, messageOf(error));
    throw new UsageError(`${message} If a newer mcp-gen wrote it, update mcp-gen instead.`);
  }
  for (const [, added] of readAdded(root, files)) Object.assign(fingerprints, added);
  return { root, files, version, answers, sets, fingerprints } as Project;
}

/** Refuses what needs the runtime of version `since` in a project that has an older one. */
export function requireRuntime({ version }: Project, since: string, what: string): void {
  if (!isNewer(since, version)) return;
  throw new UsageError(
    `This project's runtime is at version ${version}, which is too old for ${what}. Run mcp-gen upgrade first.`,
  );
}

/** For what writes runtime files, which must be of one version. `flags` go with `upgrade`. */
export function requireSameVersion({ version }: Project, flags: string[] = []): void {
  if (version === manifest.version) return;
  const remedy = isNewer(version, manifest.version)
    ? "Update mcp-gen"
    : `Run ${["mcp-gen upgrade", ...flags].join(" ")}`;
  throw new UsageError(
    `This project is at version ${version} and this mcp-gen is ${manifest.version}. ${remedy} first.`,
  );
}

/** A file that already says this stays as it is, however it is formatted. */
function writeJson({ files }: Project, path: string, value: object): void {
  const before = files.read(path);
  const text = jsonText(value);
  if (before && isDeepStrictEqual(parseObject(path, before), JSON.parse(text))) return;
  files.write(path, styledLike(before ?? "", text));
}

/** The text of each managed file as we last wrote it: the base of the next merge. */
export function readPristine({ files }: Project): Map<string, string> {
  const texts = parseObject(pristinePath, files.read(pristinePath));
  checkPaths(pristinePath, Object.keys(texts));
  if (Object.values(texts).some((text) => typeof text !== "string")) {
    throw damaged(pristinePath, "an entry is not text");
  }
  return new Map(Object.entries(texts));
}

/** In a fixed order, so that git can merge the additions of two branches. */
const sorted = (entries: Iterable<[string, string]>) =>
  Object.fromEntries([...entries].sort(([a], [b]) => (a < b ? -1 : 1)));

export function writePristine(project: Project, texts: Map<string, string>): void {
  writeJson(project, pristinePath, sorted(texts));
}

/**
 * Writes each fingerprint back to the file that it came from, and new ones to a file of their own.
 * Gives those that stay in project.json, which are the ones in `saved`.
 */
function writeFingerprints(project: Project, saved: object): Record<string, string> {
  const { root, files } = project;
  const homes = new Map<string, string>(Object.keys(saved).map((path) => [path, statePath]));
  const records = new Map<string, [string, string][]>();
  for (const [file, added] of readAdded(root, files)) {
    records.set(file, []);
    for (const path of Object.keys(added)) homes.set(path, file);
  }
  let newFile: string | undefined;
  for (const entry of Object.entries(project.fingerprints)) {
    const [path] = entry;
    const file = homes.get(path) ?? (newFile ??= `${addedFolder}/${posix.parse(path).name}.json`);
    if (!records.has(file)) records.set(file, []);
    records.get(file)!.push(entry);
  }
  for (const [file, entries] of records) {
    if (file === statePath) continue;
    if (entries.length > 0) writeJson(project, file, sorted(entries));
    else files.delete(file);
  }
  return sorted(records.get(statePath) ?? []);
}

/** All edits so far, with the state that goes with them. */
export function projectPlan(project: Project): Plan {
  const { root, files, version, answers, sets } = project;
  const text = files.read(statePath);
  // A later version may add keys without a new format, so those are kept.
  const before = parseObject(statePath, text ?? "{}");
  const fingerprints = text
    ? writeFingerprints(project, before.fingerprints ?? {})
    : sorted(Object.entries(project.fingerprints));
  writeJson(project, statePath, { ...before, format, version, answers, sets, fingerprints });
  // Our records go last, so that they never claim a file that was not written.
  const rank = ({ path }: Change) =>
    path === statePath ? 2 : path.startsWith(".mcp-gen/") ? 1 : 0;
  return { root, changes: files.changes().sort((a, b) => rank(a) - rank(b)) };
}
