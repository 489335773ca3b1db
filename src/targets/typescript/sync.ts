import { isDeepStrictEqual } from "node:util";
import { UsageError } from "../../core/errors.js";
import { hasConflictMarkers, mergeJson, mergeText } from "../../core/merge.js";
import { parseObject, type Project, readPristine, writePristine } from "../../core/project.js";
import { plainText, styledLike } from "../../core/text.js";
import { manifest } from "../../system/own-package.js";
import { formatSource } from "./format.js";
import { managedFiles } from "./managed.js";

export interface Finding {
  path: string;
  message: string;
}

export interface SyncResult {
  /** What the user must settle. */
  conflicts: Finding[];
  /** What was left as the user has it. */
  kept: Finding[];
}

async function mergeManifest(
  texts: { base: string; yours: string; ours: string },
  inUse: (dependency: string) => boolean,
  conflicts: Finding[],
): Promise<string> {
  const path = "package.json";
  const [base, yours, ours] = [texts.base, texts.yours, texts.ours].map((text) =>
    parseObject(path, text),
  );
  // A dependency that we no longer need stays if the user's code has come to rely on it.
  for (const group of ["dependencies", "devDependencies"]) {
    for (const name of Object.keys(base![group] ?? {})) {
      if (!ours![group][name] && inUse(name.replace(/^@types\//, ""))) delete base![group][name];
    }
  }
  const merged = mergeJson(base, yours, ours, (keys, value) => {
    const wish = value === undefined ? "removes it" : `has ${JSON.stringify(value)}`;
    conflicts.push({ path, message: `keeps your ${keys.join(".")}; mcp-gen ${wish}` });
  });
  if (isDeepStrictEqual(merged, yours)) return texts.yours;
  const text = `${JSON.stringify(merged, null, /^[ \t]+/m.exec(texts.yours)?.[0] ?? 2)}\n`;
  const usesFormatter = (await formatSource(path, texts.yours)) === texts.yours;
  return usesFormatter ? formatSource(path, text) : text;
}

/** Brings the managed files to what this version writes for the project's answers. */
export async function syncManaged(
  project: Project,
  { only = (_path: string): boolean => true, inUse = (_dependency: string): boolean => true } = {},
): Promise<SyncResult> {
  const { files } = project;
  const pristine = readPristine(project);
  const wanted = managedFiles(project.answers, files.read("package.json"));
  const conflicts: Finding[] = [];
  const kept: Finding[] = [];

  for (const path of [...new Set([...wanted.keys(), ...pristine.keys()])].filter(only)) {
    const base = pristine.get(path);
    const ours = wanted.get(path);
    const onDisk = files.read(path);
    const yours = onDisk && plainText(onDisk);
    const write = (text: string) => {
      if (text !== yours) files.write(path, styledLike(onDisk ?? "", text));
    };

    if (yours && hasConflictMarkers(yours)) {
      // Its base stays, so that what is new is merged once the markers are gone.
      conflicts.push({ path, message: "still has the conflict markers of an earlier upgrade" });
      continue;
    }
    if (ours === undefined) pristine.delete(path);
    else pristine.set(path, ours);

    if (ours === base || ours === yours) continue;
    if (yours === undefined && base !== undefined) {
      kept.push({ path, message: "stays deleted" });
    } else if (ours === undefined) {
      if (yours === base) files.delete(path);
      else conflicts.push({ path, message: "is no longer used; save your edits and delete it" });
    } else if (yours === undefined) {
      write(ours);
    } else if (path === "package.json") {
      write(await mergeManifest({ base: base ?? "{}", yours, ours }, inUse, conflicts));
    } else {
      const merged = mergeText(base ?? "", yours, ours);
      if (!hasConflictMarkers(merged)) {
        write(merged);
      } else if (path === "README.md") {
        kept.push({ path, message: "stays as you wrote it" });
      } else {
        write(merged);
        conflicts.push({ path, message: "has conflict markers; choose between the versions" });
      }
    }
  }
  writePristine(project, pristine);
  return { conflicts, kept };
}

/** Adds the part of the runtime that imported tools call. From then on `upgrade` keeps it current. */
export async function addUpstream(project: Project): Promise<void> {
  if (project.answers.openapi) return;
  if (project.version !== manifest.version) {
    throw new UsageError(
      `An import adds to the runtime, which is at version ${project.version}, and this mcp-gen is ${manifest.version}. Run mcp-gen upgrade first, or update mcp-gen if it is the older.`,
    );
  }
  project.answers.openapi = true;
  await syncManaged(project, { only: (path) => path.startsWith("src/runtime/upstream/") });
}
