// The three-way upgrade of the files that we manage: what we wrote last, what the author has, and
// what we write now.
import { plainText, styledLike } from "../core/text.js";
import { hasConflictMarkers, mergeText } from "./merge.js";
import { type Project, readPristine, writePristine } from "./project.js";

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

export interface Versions {
  base: string | undefined;
  yours: string;
  ours: string;
}

/** A language's share in an upgrade. */
export interface ManagedFiles {
  /** The text, by path, of every file that `upgrade` keeps current. */
  render(project: Project): Map<string, string>;
  /** For the files that a merge by line does not suit, by path. */
  mergers: Record<
    string,
    (project: Project, versions: Versions) => Promise<{ text: string; conflicts: string[] }>
  >;
}

/** Brings the managed files to what this version writes for the project's answers. */
export async function syncManaged(
  project: Project,
  managed: ManagedFiles,
  only = (_path: string): boolean => true,
): Promise<SyncResult> {
  const { files } = project;
  const pristine = readPristine(project);
  const wanted = managed.render(project);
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
    } else if (Object.hasOwn(managed.mergers, path)) {
      const merged = await managed.mergers[path]!(project, { base, yours, ours });
      write(merged.text);
      conflicts.push(...merged.conflicts.map((message) => ({ path, message })));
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
