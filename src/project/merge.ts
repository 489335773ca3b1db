import { isDeepStrictEqual } from "node:util";
import { diff3Merge } from "node-diff3";
import { asObject, isObject } from "../core/json.js";

export const countConflicts = (text: string): number =>
  text.match(/^<{7} yours\r?$/gm)?.length ?? 0;

export const hasConflictMarkers = (text: string): boolean => countConflicts(text) > 0;

/** Merges two descendants of `base` by line. Where both changed a place, it marks a conflict. */
export function mergeText(base: string, yours: string, ours: string): string {
  const lines = (text: string) => text.split("\n");
  return diff3Merge(lines(yours), lines(base), lines(ours), { excludeFalseConflicts: true })
    .flatMap(
      ({ ok, conflict }) =>
        ok ?? ["<<<<<<< yours", ...conflict.a, "=======", ...conflict.b, ">>>>>>> mcp-gen"],
    )
    .join("\n");
}

/** A file's lines without blank ones and lone brackets, which are alike in any two files. */
const linesOf = (text: string): Set<string> =>
  new Set(text.split("\n").filter((line) => /\w/.test(line)));

/** The path of the file that has the most of `text`'s lines, if it has at least a third of them. */
export function successorOf(
  text: string,
  files: [path: string, text: string][],
): string | undefined {
  const old = [...linesOf(text)];
  const [best] = files
    .map(([path, candidate]) => {
      const now = linesOf(candidate);
      return { path, common: old.filter((line) => now.has(line)).length };
    })
    .sort((a, b) => b.common - a.common);
  return best?.common && best.common * 3 >= old.length ? best.path : undefined;
}

/** Whether two versions of a file have under half of their lines in common. */
export function isRewritten(before: string, after: string): boolean {
  const [old, now] = [linesOf(before), linesOf(after)];
  const common = [...old].filter((line) => now.has(line));
  return common.length * 2 < Math.max(old.size, now.size);
}

/** Merges lists in which each line stands alone and the last one wins, such as .gitattributes. */
export function mergeRules(base: string, yours: string, ours: string): string {
  const [b, y, o] = [base, yours, ours].map((text) => text.split("\n"));
  const added = o!.filter((line) => !b!.includes(line) && !y!.includes(line));
  return [...added, ...y!.filter((line) => o!.includes(line) || !b!.includes(line))].join("\n");
}

/** Merges JSON by key. Where both changed a value, yours stays and `conflicts` says so. */
export function mergeJson(
  base: unknown,
  yours: unknown,
  ours: unknown,
): { merged: unknown; conflicts: string[] } {
  const conflicts: string[] = [];
  const merged = mergeValues(base, yours, ours, (path, value) => {
    const wish = value === undefined ? "removes it" : `has ${JSON.stringify(value)}`;
    conflicts.push(`keeps your ${path.join(".")}; mcp-gen ${wish}`);
  });
  return { merged, conflicts };
}

function mergeValues(
  base: unknown,
  yours: unknown,
  ours: unknown,
  onConflict: (path: string[], ours: unknown) => void,
  path: string[] = [],
): unknown {
  if (isDeepStrictEqual(base, ours) || isDeepStrictEqual(yours, ours)) return yours;
  if (isObject(yours) && isObject(ours)) {
    const [b, y, o] = [asObject(base), yours, ours].map(
      (object) => new Map(Object.entries(object)),
    );
    const keys = new Set([...y!.keys(), ...o!.keys()]);
    return Object.fromEntries(
      [...keys]
        .map((key) => [
          key,
          mergeValues(b!.get(key), y!.get(key), o!.get(key), onConflict, [...path, key]),
        ])
        .filter(([, value]) => value !== undefined),
    );
  }
  if (isDeepStrictEqual(base, yours)) return ours;
  // A deletion is respected, like that of a file.
  if (yours !== undefined) onConflict(path, ours);
  return yours;
}
