// Makes JSON fit by leaving out whole items and fields, so that what remains is true.
import type { Tree } from "./json-tree.js";

/** In less room than this, part of a value tells nothing. */
const MIN_ROOM = 100;

export interface Shortened {
  tree: Tree;
  /** What is missing, such as `items 3 to 30 of "data"`. */
  leftOut: string[];
  /** Whether items of a list are among it. */
  lacksItems: boolean;
}

/** Undefined if nothing of it fits. With `cutsText`, a text that is too long keeps its start. */
export function shorten(whole: Tree, limit: number, cutsText: boolean): Shortened | undefined {
  const leftOut: string[] = [];
  let lacksItems = false;

  function fit(tree: Tree, room: number, path: string): Tree | undefined {
    if (sizeOf(tree) <= room) return tree;
    if (room < MIN_ROOM) return undefined;
    if (Array.isArray(tree)) return firstItems(tree, room, path);
    if (tree instanceof Map) return smallestFields(tree, room, path);
    return tree.startsWith('"') && (cutsText || path === "") ? start(tree, room, path) : undefined;
  }

  function firstItems(items: Tree[], room: number, path: string): Tree | undefined {
    const kept: Tree[] = [];
    let left = room - "[]".length;
    for (const item of items) {
      if ((left -= sizeOf(item) + 1) < 0) break;
      kept.push(item);
    }
    if (kept.length === 0) {
      const part = fit(items[0]!, room - "[]".length, path);
      if (part === undefined) return undefined;
      kept.push(part);
    }
    const [from, to] = [kept.length + 1, items.length];
    const range = from === to ? `item ${to}` : `items ${from} to ${to}`;
    if (from <= to) {
      leftOut.unshift(`${range} of ${nameOf(path)}`);
      lacksItems = true;
    }
    return kept;
  }

  /** Small fields first, since a count or the next page's cursor often stands after the list. */
  function smallestFields(fields: Map<string, Tree>, room: number, path: string): Tree {
    const bySize = [...fields]
      .map(([key, value]) => ({ key, value, size: sizeOf(value) }))
      .sort((a, b) => a.size - b.size);
    const kept = new Map<string, Tree>();
    let left = room - "{}".length;
    for (const { key, value } of bySize) {
      const below = path === "" ? key : `${path}.${key}`;
      const keySize = JSON.stringify(key).length + ":,".length;
      const part = fit(value, left - keySize, below);
      if (part === undefined) {
        leftOut.push(`the field ${nameOf(below)}`);
      } else {
        kept.set(key, part);
        left -= keySize + sizeOf(part);
      }
    }
    return new Map(
      [...fields.keys()].flatMap((key) => (kept.has(key) ? [[key, kept.get(key)!]] : [])),
    );
  }

  function start(json: string, room: number, path: string): Tree {
    const text = JSON.parse(json) as string;
    let kept = text;
    // Escapes make the JSON longer than its text.
    for (let size = json.length; size > room; size = JSON.stringify(kept).length) {
      kept = withoutHalfCharacter(kept.slice(0, Math.floor((kept.length * room) / size)));
    }
    leftOut.push(
      `all after the first ${kept.length} of ${text.length} characters of ${nameOf(path)}`,
    );
    return JSON.stringify(kept);
  }

  const tree = fit(whole, limit, "");
  return tree === undefined ? undefined : { tree, leftOut, lacksItems };
}

const sizes = new WeakMap<object, number>();

/** The length of its JSON. Remembered, since each level of a deep value asks again. */
function sizeOf(tree: Tree): number {
  if (typeof tree === "string") return tree.length;
  if (!sizes.has(tree)) {
    const parts = Array.isArray(tree)
      ? tree.map(sizeOf)
      : [...tree].map(([key, value]) => JSON.stringify(key).length + 1 + sizeOf(value));
    sizes.set(
      tree,
      parts.reduce((sum, size) => sum + size + 1, parts.length > 0 ? 1 : 2),
    );
  }
  return sizes.get(tree)!;
}

const nameOf = (path: string): string => (path === "" ? "the response" : JSON.stringify(path));

export const withoutHalfCharacter = (text: string): string => text.replace(/[\ud800-\udbff]$/, "");
