// The fields of a response that the model asks for. A path such as `items.user.login` goes through
// lists as if they were not there.
import type { Tree } from "./json-tree.js";

export interface Picked {
  tree: Tree;
  /** The paths that lead to nothing. */
  unknown: string[];
}

export function pick(whole: Tree, paths: string[]): Picked {
  const found = new Set<string>();
  const wanted = paths.map((path) => path.replace(/\[\*?\]/g, "").replace(/^\$?\./, ""));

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

/** The paths that can be picked: an object's fields, and those of the items in its lists. */
export function pathsIn(tree: Tree, prefix: string = ""): string[] {
  if (typeof tree === "string") return [];
  if (Array.isArray(tree)) return [...new Set(tree.flatMap((item) => pathsIn(item, prefix)))];
  return [...tree].flatMap(([key, value]) => {
    const inItems = prefix === "" && Array.isArray(value) ? pathsIn(value, `${key}.`) : [];
    return inItems.length > 0 ? inItems : [prefix + key];
  });
}
