import { isDeepStrictEqual } from "node:util";
import type { Observation } from "./findings.js";
import { quote } from "./text.js";

export type Era = "modern" | "legacy";

/** A tool as a server listed it. Only its name can be relied on. */
export interface Tool {
  name: string;
  description?: unknown;
  inputSchema?: unknown;
  outputSchema?: unknown;
  annotations?: unknown;
  _meta?: { ui?: { visibility?: unknown } };
}

export interface ToolCall {
  name: string;
  arguments: Record<string, unknown>;
}

export interface Listing {
  /** Where it came from, as in "the modern era". */
  source: string;
  tools: readonly Tool[];
}

/** The other fields may differ between eras, since the protocol's revisions do. */
const compared = ["description", "inputSchema"] as const;

/** A server may list a tool that is only for views to some clients and not to others. */
const isViewOnly = (tool?: Tool): boolean =>
  isDeepStrictEqual(tool?._meta?.ui?.visibility, ["app"]);

/** How two lists differ, order apart. */
export function differences(first: Listing, second: Listing): string[] {
  const byName = ({ tools }: Listing) => new Map(tools.map((tool) => [tool.name, tool]));
  const [left, right] = [byName(first), byName(second)];
  return [...new Set([...left.keys(), ...right.keys()])].flatMap((name) => {
    const [one, other] = [left.get(name), right.get(name)];
    if (!one || !other) {
      if (isViewOnly(one ?? other)) return [];
      const [has, lacks] = one ? [first, second] : [second, first];
      return `${quote(name)} is listed in ${has.source} but not in ${lacks.source}`;
    }
    return compared
      .filter((field) => !isDeepStrictEqual(one[field], other[field]))
      .map(
        (field) =>
          `${quote(name)} has another ${field} in ${second.source} than in ${first.source}`,
      );
  });
}

/** How the order differs between two lists of the same tools. */
export function reordering(first: readonly Tool[], second: readonly Tool[]): Observation[] {
  const names = (tools: readonly Tool[]): string[] => tools.map(({ name }) => name);
  const [one, other] = [names(first), names(second)];
  const at = one.findIndex((name, index) => name !== other[index]);
  if (at < 0 || !isDeepStrictEqual(one.toSorted(), other.toSorted())) return [];
  return [
    {
      id: "unstable-order",
      seen: `Place ${at + 1} held ${quote(one[at])}, then ${quote(other[at])}`,
    },
  ];
}
