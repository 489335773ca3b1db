// The three-way upgrade of the files that we manage: what we wrote last, what the author has, and
// what we write now.
import type { Answers } from "../core/answers.js";
import { planDiff } from "../core/diff.js";
import { UsageError } from "../core/errors.js";
import { plainText, styledLike } from "../core/text.js";
import {
  countConflicts,
  hasConflictMarkers,
  isRewritten,
  mergeText,
  successorOf,
} from "./merge.js";
import { type Project, readPristine, writePristine } from "./project.js";

export interface Finding {
  path: string;
  message: string;
  /** Where the author's edits were saved. */
  patch?: string;
}

export interface SyncResult {
  /** What the user must settle. */
  conflicts: Finding[];
  /** What was left as the user has it. */
  kept: Finding[];
}

export interface Versions {
  base: string | undefined;
  yours: string;
  ours: string;
}

/** What an upgrade needs of a language. */
export interface ManagedFiles {
  /** The text, by path, of every file that `upgrade` keeps current. */
  render(project: Project): Map<string, string>;
  /** For the files that a merge by line does not suit, by path. */
  mergers: Record<
    string,
    (project: Project, versions: Versions) => Promise<{ text: string; conflicts: string[] }>
  >;
  /** Such as "src/runtime/". A file there that is no longer used would break the build. */
  runtimeFolder?: string;
  /** A file in one fixed layout, so that a formatter's work is not taken for an edit. */
  reformat?(path: string, text: string): Promise<string>;
  /** Gives the author's files what the new runtime and answers need, and the author what to know. */
  prepare?(project: Project, before: Answers): string[];
}

/** Keeps the author's edits to a file that goes or is replaced, outside the source. Gives the patch's path. */
function savePatch({ files }: Project, path: string, base: string, yours: string): string {
  const pathOf = (n: number) => `upgrade-patches/${path}${n > 1 ? `.${n}` : ""}.patch`;
  let n = 1;
  while (files.read(pathOf(n)) !== undefined) n++;
  files.create(pathOf(n), planDiff([{ action: "update", path, before: base, text: yours }]));
  return pathOf(n);
}

export const nameTaken = (path: string): UsageError =>
  new UsageError(
    `This upgrade adds ${path}, and you have a file of that name. Rename yours, and its imports, and run the upgrade again. Nothing was written.`,
  );

/** Brings the managed files to what this version writes for the project's answers. */
export async function syncManaged(
  project: Project,
  managed: ManagedFiles,
  only = (_path: string): boolean => true,
): Promise<SyncResult> {
  const { files } = project;
  const { mergers, runtimeFolder, reformat = async (_path, text) => text } = managed;
  const pristine = readPristine(project);
  const wanted = managed.render(project);
  const conflicts: Finding[] = [];
  const kept: Finding[] = [];

  const isEdited = async (path: string, base: string | undefined, yours: string) =>
    base === undefined ||
    (yours !== base && (await reformat(path, yours)) !== (await reformat(path, base)));

  const isSource = (path: string) => path.split("/")[0] === runtimeFolder?.split("/")[0];

  const isRuntime = (path: string) => runtimeFolder !== undefined && path.startsWith(runtimeFolder);

  function setEditsAside(path: string, base: string, yours: string, why: string): void {
    const patch = savePatch(project, path, base, yours);
    const message = `${why}, so your edits to it are not in force; they are saved in ${patch}`;
    conflicts.push({ path, message, patch });
  }

  async function mergeLines(path: string, { base = "", yours, ours }: Versions): Promise<string> {
    const merged = mergeText(base, yours, ours);
    if (!hasConflictMarkers(merged)) return merged;
    // Some or all of the conflicts may be a formatter's.
    const [b, y, o] = await Promise.all([base, yours, ours].map((text) => reformat(path, text)));
    const again = mergeText(b!, y!, o!);
    return countConflicts(again) < countConflicts(merged) ? again : merged;
  }

  async function retire(path: string, base: string, yours: string): Promise<void> {
    if (await isEdited(path, base, yours)) {
      if (!isRuntime(path)) {
        conflicts.push({ path, message: "is no longer used; save your edits and delete it" });
        return;
      }
      const successor = successorOf(
        base,
        [...wanted].filter(([each]) => isRuntime(each)),
      );
      const why = successor
        ? `has been replaced by ${successor}`
        : "has been rewritten elsewhere or is no longer used";
      setEditsAside(path, base, yours, why);
    }
    files.delete(path);
  }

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
    if (yours === undefined) {
      if (base === undefined) write(ours!);
      else kept.push({ path, message: "stays deleted" });
    } else if (ours === undefined) {
      await retire(path, base!, yours);
    } else if (Object.hasOwn(mergers, path)) {
      const merged = await mergers[path]!(project, { base, yours, ours });
      write(merged.text);
      conflicts.push(...merged.conflicts.map((message) => ({ path, message })));
    } else if (!(await isEdited(path, base, yours))) {
      write(ours);
    } else if (base === undefined && isSource(path)) {
      // Two unrelated programs cannot be merged.
      throw nameTaken(path);
    } else {
      const merged = await mergeLines(path, { base, yours, ours });
      if (!hasConflictMarkers(merged)) {
        write(merged);
      } else if (isRuntime(path) && isRewritten(base!, ours)) {
        // Markers would offer a choice that is none: the old code no longer fits the files around it.
        write(ours);
        setEditsAside(path, base!, yours, "has been rewritten");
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
