import { createHash } from "node:crypto";
import { type Answers, answersFrom } from "../core/answers.js";
import { Draft } from "../core/draft.js";
import { messageOf, UsageError } from "../core/errors.js";
import { damaged, isObject, parseObject } from "../core/json.js";
import { type Change, isProjectPath, type Plan } from "../core/plan.js";
import { plainText, styledLike } from "../core/text.js";

export const statePath = ".mcp-gen/project.json";
// One file, so that no search, linter or test runner takes these texts for source.
const pristinePath = ".mcp-gen/pristine.json";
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

export const newProject = (root: string, version: string, answers: Answers): Project => ({
  root,
  files: new Draft(),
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
  return { root, files, version, answers, sets, fingerprints } as Project;
}

function writeJson({ files }: Project, path: string, value: object): void {
  files.write(path, styledLike(files.read(path) ?? "", `${JSON.stringify(value, null, 2)}\n`));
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

export const fingerprint = (text: string): string =>
  createHash("sha256").update(plainText(text)).digest("hex").slice(0, 16);

/** Whether a file exists and is as we wrote it. */
export function isUntouched(project: Project, path: string): boolean {
  const text = project.files.read(path);
  return text !== undefined && project.fingerprints[path] === fingerprint(text);
}

/** All edits so far, with the state that goes with them. */
export function projectPlan(project: Project): Plan {
  const { root, files, version, answers, sets } = project;
  const fingerprints = sorted(Object.entries(project.fingerprints));
  // A later version may add keys without a new format, so those are kept.
  const before = parseObject(statePath, files.read(statePath) ?? "{}");
  writeJson(project, statePath, { ...before, format, version, answers, sets, fingerprints });
  // Our records go last, so that they never claim a file that was not written.
  const rank = ({ path }: Change) =>
    path === statePath ? 2 : path.startsWith(".mcp-gen/") ? 1 : 0;
  return { root, changes: files.changes().sort((a, b) => rank(a) - rank(b)) };
}
