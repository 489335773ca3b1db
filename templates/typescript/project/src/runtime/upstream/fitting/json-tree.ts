// JSON as a tree whose leaves stay text, so that no large id is rounded on its way through.

/** A string is one value's JSON, such as `"open"` or `12`. */
export type Tree = string | Tree[] | Map<string, Tree>;

const MAX_DEPTH = 200;
const TOKEN = /[\s,:]*("[^"\\]*(?:\\.[^"\\]*)*"|[[\]{}]|[\w.+-]+)/gy;

/**
 * Undefined if the text is not JSON. Of a text that is not `complete`, this gives what comes before
 * the last item of its outermost open list.
 */
export function parseTree(text: string, complete: boolean): Tree | undefined {
  try {
    if (complete) JSON.parse(text);
    return treeOf(text, complete);
  } catch {
    return undefined;
  }
}

function treeOf(text: string, complete: boolean): Tree | undefined {
  const top: Tree[] = [];
  const open: (Tree[] | Map<string, Tree>)[] = [];
  let key: string | undefined;
  for (const [, token] of text.matchAll(TOKEN)) {
    const parent = open.at(-1) ?? top;
    if (token === "]" || token === "}") {
      open.pop();
    } else if (parent instanceof Map && key === undefined) {
      key = JSON.parse(token!) as string;
    } else {
      const value = token === "[" ? [] : token === "{" ? new Map<string, Tree>() : token!;
      if (parent instanceof Map) parent.set(key!, value);
      else parent.push(value);
      key = undefined;
      if (typeof value !== "string" && open.push(value) > MAX_DEPTH) return undefined;
    }
  }
  if (complete) return top[0];
  const unfinished = open.find((each) => Array.isArray(each));
  unfinished?.pop();
  return top.length === 1 && unfinished?.length ? top[0] : undefined;
}

export function jsonOf(tree: Tree): string {
  if (typeof tree === "string") return tree;
  if (Array.isArray(tree)) return `[${tree.map(jsonOf).join(",")}]`;
  return `{${[...tree].map(([key, value]) => `${JSON.stringify(key)}:${jsonOf(value)}`).join(",")}}`;
}
