import { UsageError } from "../core/errors.js";
import type { Catalogue, Entry, Failure } from "./catalogue.js";
import { printableLine } from "./prose.js";
import { effectOf } from "./tool.js";

/** Past this many tools, models choose worse and some clients drop the rest. */
export const COMFORTABLE_TOOLS = 40;

export interface Selection {
  tags: string[];
  operations: string[];
  /** Each chooses a path and all below it. */
  paths: string[];
  /** Keeps only the reads of what the others choose. */
  readOnly: boolean;
  all: boolean;
}

const same = (a: string | undefined, b: string): boolean =>
  a?.toLowerCase() === b.trim().toLowerCase();

/** By operationId, by tool name, or as `GET /pets`. */
function isNamed(item: Entry | Failure, wanted: string): boolean {
  const names = "spec" in item ? [item.spec.name, item.renamedFrom] : [];
  return [item.id, item.operation, ...names].some((name) => same(name, wanted));
}

/** `*` and `{any name}` stand for one part of the path, so `/repos/*` needs no parameter's name. */
function isBelow({ operation }: Entry | Failure, wanted: string): boolean {
  const parts = partsOf(operation.slice(operation.indexOf("/")));
  const isAny = (part: string): boolean => part === "*" || part === "**";
  return partsOf(wanted).every((part, n) => part === parts[n] || (isAny(part) && n < parts.length));
}

const partsOf = (path: string): string[] =>
  path
    .trim()
    .toLowerCase()
    .replace(/\{[^{}]*\}/g, "{}")
    .split("/")
    .filter(Boolean);

/** What the flags choose; everything if there are none. A flag that matches nothing is an error. */
export function select(catalogue: Catalogue, selection: Selection): Catalogue {
  const chosen = chosenBy(catalogue, selection);
  if (!selection.readOnly) return chosen;
  const entries = chosen.entries.filter(({ spec }) => spec.effect === "read");
  const failures = chosen.failures.filter(
    ({ operation, tags }) => !tags || effectOf(operation.split(" ")[0]!) === "read",
  );
  if (entries.length + failures.length > 0) return { ...chosen, entries, failures };
  throw new UsageError("None of the chosen operations is a read, so --read-only leaves nothing.");
}

function chosenBy(catalogue: Catalogue, { tags, operations, paths, all }: Selection): Catalogue {
  const items = [...catalogue.entries, ...catalogue.failures];
  const chosen = new Set<Entry | Failure>();

  function choose(
    values: string[],
    matches: (item: Entry | Failure, value: string) => boolean,
    missing: (value: string) => string,
  ) {
    for (const value of values) {
      // A comma separates values, unless it is part of a name.
      for (const one of items.some((item) => matches(item, value)) ? [value] : value.split(",")) {
        const found = items.filter((item) => matches(item, one));
        if (found.length === 0) throw new UsageError(missing(one));
        for (const item of found) chosen.add(item);
      }
    }
  }
  choose(
    tags,
    (item, tag) => item.tags?.some((each) => same(each, tag)) ?? false,
    (tag) => `No operation has the tag "${tag}". ${describeTags(catalogue.entries)}`,
  );
  choose(
    operations,
    isNamed,
    (name) =>
      `No operation is called "${name}". Give its operationId, or its method and path, as in "${items[0]?.operation}".`,
  );
  choose(
    paths,
    (item, path) => path.trim() !== "" && isBelow(item, path),
    (path) => `No operation is at or below "${path}". ${describePaths(catalogue.entries)}`,
  );

  if (all || chosen.size === 0) return catalogue;
  return {
    ...catalogue,
    entries: catalogue.entries.filter((entry) => chosen.has(entry)),
    // A path that could not be read may hold what was asked for.
    failures: catalogue.failures.filter((failure) => chosen.has(failure) || !failure.tags),
  };
}

function grouped(entries: Entry[], keysOf: (entry: Entry) => string[]): Map<string, Entry[]> {
  const groups = new Map<string, Entry[]>();
  for (const entry of entries) {
    for (const key of keysOf(entry)) (groups.get(key) ?? groups.set(key, []).get(key)!).push(entry);
  }
  return groups;
}

export const byTag = (entries: Entry[]): Map<string, Entry[]> =>
  grouped(entries, ({ tags }) => tags);

/** By the start of the path, up to its first part that is no version or parameter: `/v1/charges`. */
export const byPath = (entries: Entry[]): Map<string, Entry[]> =>
  grouped(entries, ({ operation }) => {
    const path = operation.slice(operation.indexOf("/"));
    return [/^(\/(api|rest|v?\d[^/]*|\{[^/]*)(?=\/))*\/[^/]*/i.exec(path)?.[0] ?? path];
  });

export const tokensOf = (entries: Entry[]): number =>
  entries.reduce((sum, { tokens }) => sum + tokens, 0);

export function describeCost(tools: number, tokens: number): string {
  const rounded = Number(tokens.toPrecision(2)).toLocaleString("en-US");
  return `${tools} ${tools === 1 ? "tool" : "tools"}, about ${rounded} tokens`;
}

export const costOf = (entries: Entry[]): string => describeCost(entries.length, tokensOf(entries));

const counted = (groups: Map<string, Entry[]>): string =>
  [...groups].map(([name, group]) => `${printableLine(name)} (${group.length})`).join(", ");

const describePaths = (entries: Entry[]): string => `The paths are: ${counted(byPath(entries))}.`;

export function describeTags(entries: Entry[]): string {
  const tags = byTag(entries);
  return tags.size > 0
    ? `The tags are: ${counted(tags)}.`
    : `The document has no tags. ${describePaths(entries)}`;
}
