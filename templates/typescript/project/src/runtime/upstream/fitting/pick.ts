// The fields of a response that the model asks for. A path such as `items.user.login` goes through
// lists as if they were not there.
import type { Tree } from "./json-tree.js";

export interface Picked {
  tree: Tree;
  /** The paths that lead to nothing. */
  unknown: string[];
}

/** Models also write `$.items[*].user.*` for `items.user`. */
const plain = (path: string): string => path.replace(/\[\*?\]|\.\*$/g, "").replace(/^\$?\./, "");

export function pick(whole: Tree, paths: string[]): Picked {
  const found = new Set<string>();
  const wanted = paths.map(plain);

  function within(tree: Tree, prefix: string): Tree {
    // Where a path ends at a null or an empty list, nothing says that it is wrong.
    if (tree === "null" || (Array.isArray(tree) && tree.length === 0)) {
      for (const path of wanted) if (path.startsWith(prefix)) found.add(path);
    }
    if (typeof tree === "string") return tree;
    if (Array.isArray(tree)) return tree.map((item) => within(item, prefix));
    const kept = new Map<string, Tree>();
    for (const [key, value] of tree) {
      const path = prefix + key;
      if (wanted.some((each) => each.startsWith(`${path}.`))) {
        kept.set(key, within(value, `${path}.`));
      }
      if (wanted.includes(path)) {
        kept.set(key, value);
        found.add(path);
      }
    }
    return kept;
  }

  const tree = within(whole, "");
  return { tree, unknown: paths.filter((_, index) => !found.has(wanted[index]!)) };
}

/**
 * The paths to offer, the most useful first, since their list may be cut: those beside a path that
 * led to nothing, the response's own fields, and those of the items in its lists.
 */
export function pathsIn(tree: Tree, unknown: string[]): string[] {
  const parents = new Set(unknown.map((path) => plain(path).replace(/[^.]*$/, "")));
  const beside = new Set<string>();
  const own = new Set<string>();
  const inItems = new Set<string>();

  function visit(value: Tree, prefix: string, into: Set<string> | undefined): void {
    if (typeof value === "string") return;
    if (Array.isArray(value)) return value.forEach((item) => visit(item, prefix, into));
    for (const [key, field] of value) {
      into?.add(prefix + key);
      if (parents.has(prefix)) beside.add(prefix + key);
      const below = `${prefix}${key}.`;
      if (into === own && Array.isArray(field)) visit(field, below, inItems);
      else if ([...parents].some((each) => each.startsWith(below))) visit(field, below, undefined);
    }
  }

  visit(tree, "", own);
  return [...new Set([...beside, ...own, ...inItems])];
}
