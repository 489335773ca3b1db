// The URLs that a document gives its own parts with `$self`, `$id` and `$anchor`. They are names:
// nothing has to be served there.
import { isObject, type JsonObject } from "../core/json.js";
import { MAX_DEPTH } from "./source.js";

export const withoutHash = (url: string): string => url.replace(/#.*/s, "");

export const resolved = (ref: unknown, base: URL): URL | undefined =>
  typeof ref === "string" && URL.canParse(ref, base.href) ? new URL(ref, base) : undefined;

/** A file's `$self`, and where it was read from. */
export interface Self {
  claimed: URL;
  actual: URL;
}

/** Where to read a URL that is a file's `$self`, or lies in the same folder. */
export function actualUrl(url: URL, selves: Self[]): URL | undefined {
  const same = selves.find(({ claimed }) => withoutHash(claimed.href) === withoutHash(url.href));
  if (same) return new URL(url.hash, same.actual);
  for (const { claimed, actual } of selves) {
    const folder = resolved(".", claimed)?.href;
    if (folder && url.href.startsWith(folder)) {
      return resolved(`./${url.href.slice(folder.length)}`, actual);
    }
  }
  return undefined;
}

/** A schema with an `$id`, or a whole file: what the references within it are relative to. */
interface Resource {
  url: URL;
  node: unknown;
  pointer: string;
}

interface Reference {
  node: JsonObject;
  pointer: string;
  within: Resource;
}

/** Pointers by each `$id` and `$anchor`, both as written and as a whole URL. */
type Named = Map<string, string>;

/** A file's references, each with its place, and the names of its parts. */
export function scan(root: unknown, url: URL): { references: Reference[]; named: Named } {
  const references: Reference[] = [];
  const named: Named = new Map();
  const seen = new Set<object>();

  function visit(node: unknown, pointer: string, depth: number, outer: Resource): void {
    if (typeof node !== "object" || node === null || seen.has(node)) return;
    seen.add(node);
    // YAML aliases can lead deeper than the text itself is nested.
    if (depth > MAX_DEPTH) throw new Error(`it is nested over ${MAX_DEPTH} levels deep`);

    const { $id, $anchor, $ref } = node as JsonObject;
    const id = resolved($id, outer.url);
    const within = id && !id.hash ? { url: id, node, pointer: escaped(pointer) } : outer;
    const names = [
      ...(id ? [$id as string, id.hash ? id.href : withoutHash(id.href)] : []),
      ...(typeof $anchor === "string"
        ? [`#${$anchor}`, `${withoutHash(within.url.href)}#${$anchor}`]
        : []),
    ];
    for (const name of names) named.set(name, escaped(pointer));
    if (isObject(node) && typeof $ref === "string") references.push({ node, pointer, within });

    for (const [key, child] of Object.entries(node)) {
      if (typeof child !== "object") continue;
      const step = key.replaceAll("~", "~0").replaceAll("/", "~1");
      visit(child, `${pointer}/${step}`, depth + 1, within);
    }
  }
  visit(root, "#", 0, { url, node: root, pointer: "#" });
  return { references, named };
}

const escaped = (pointer: string): string => pointer.replaceAll("%", "%25");

/** The pointer from the file's root, if the reference leads to or into one of its named parts. */
export function withinFile({ node, within }: Reference, named: Named): string | undefined {
  const written = node.$ref as string;
  if (written.startsWith("#/")) {
    // Within an `$id` it starts there, but many documents mean their root all the same.
    const [, first] = written.split("/");
    return Object.hasOwn(within.node as object, first!)
      ? within.pointer + written.slice(1)
      : undefined;
  }
  const url = resolved(written, within.url);
  const whole = (url && named.get(url.href)) ?? named.get(written);
  if (whole !== undefined || !url) return whole;
  const start = named.get(withoutHash(url.href));
  return start !== undefined && /^(#\/|$)/.test(url.hash) ? start + url.hash.slice(1) : undefined;
}
