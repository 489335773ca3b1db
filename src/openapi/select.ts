import { UsageError } from "../core/errors.js";
import type { Catalogue, Entry, Failure } from "./catalogue.js";
import { printable } from "./prose.js";

/** Past this many tools, models choose worse and some clients drop the rest. */
export const COMFORTABLE_TOOLS = 40;

export interface Selection {
  tags: string[];
  operations: string[];
  all: boolean;
}

const same = (a: string | undefined, b: string): boolean =>
  a?.toLowerCase() === b.trim().toLowerCase();

/** By operationId, by tool name, or as `GET /pets`. */
function isNamed(item: Entry | Failure, wanted: string): boolean {
  const names = "spec" in item ? [item.spec.name, item.renamedFrom] : [];
  return [item.id, item.operation, ...names].some((name) => same(name, wanted));
}

/** What the flags choose; everything if there are none. A flag that matches nothing is an error. */
export function select(catalogue: Catalogue, { tags, operations, all }: Selection): Catalogue {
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

  if (all || chosen.size === 0) return catalogue;
  return {
    ...catalogue,
    entries: catalogue.entries.filter((entry) => chosen.has(entry)),
    // A path that could not be read may hold what was asked for.
    failures: catalogue.failures.filter((failure) => chosen.has(failure) || !failure.tags),
  };
}

export function byTag(entries: Entry[]): Map<string, Entry[]> {
  const groups = new Map<string, Entry[]>();
  for (const entry of entries) {
    for (const tag of entry.tags) (groups.get(tag) ?? groups.set(tag, []).get(tag)!).push(entry);
  }
  return groups;
}

export const tokensOf = (entries: Entry[]): number =>
  entries.reduce((sum, { tokens }) => sum + tokens, 0);

export function describeCost(tools: number, tokens: number): string {
  const rounded = Number(tokens.toPrecision(2)).toLocaleString("en-US");
  return `${tools} ${tools === 1 ? "tool" : "tools"}, about ${rounded} tokens`;
}

export const costOf = (entries: Entry[]): string => describeCost(entries.length, tokensOf(entries));

export function describeTags(entries: Entry[]): string {
  const tags = [...byTag(entries)].map(([tag, group]) => `${printable(tag)} (${group.length})`);
  return tags.length > 0 ? `The tags are: ${tags.join(", ")}.` : "The document has no tags.";
}
