import { $RefParser, type FileInfo } from "@apidevtools/json-schema-ref-parser";
import { asObject, isObject, type JsonObject } from "../core/json.js";
import { actualUrl, resolved, scan, type Self, withinFile, withoutHash } from "./identifiers.js";
import { Unimportable } from "./json.js";
import { cause, label, type Sources } from "./source.js";

/** Stands in for a file that could not be read, so that only the operations that need it fail. */
const UNREADABLE = "x-mcp-gen-unreadable";

/**
 * Reads the files that `root` refers to, and gives the function that follows one reference.
 * Nothing is expanded in advance: most references are in responses, which the import ignores.
 */
export async function loadReferences(
  sources: Sources,
  rootUrl: URL,
  root: JsonObject,
): Promise<(node: unknown) => JsonObject> {
  // The library re-encodes paths, so it is given a plain alias for each file's URL.
  const aliases = new Map<string, string>();
  const urls = new Map<string, URL>();
  function aliasOf(url: URL): string {
    const file = withoutHash(url.href);
    if (!aliases.has(file)) aliases.set(file, `https://document.invalid/${aliases.size}`);
    urls.set(aliases.get(file)!, new URL(file));
    return aliases.get(file)!;
  }
  const rootAlias = aliasOf(rootUrl);

  const places = new WeakMap<JsonObject, string>();
  const selves: Self[] = [];
  function prepare(value: unknown, url: URL): void {
    const file = label(url);
    const self = resolved(asObject(value).$self, url);
    if (self) selves.push({ claimed: self, actual: url });
    const { references, named } = scan(value, self ?? url);
    for (const reference of references) {
      const { node, pointer } = reference;
      const written = node.$ref as string;
      places.set(node, `${file} at ${pointer} refers to ${written}`);
      const ref = withinFile(reference, named) ?? written;
      if (url === rootUrl && ref.startsWith("#/")) {
        node.$ref = ref;
        continue;
      }
      const claimed = ref.startsWith("#") ? undefined : resolved(ref, self ?? url);
      const target = (claimed && actualUrl(claimed, selves)) ?? resolved(ref, url);
      node.$ref = target ? aliasOf(target) + target.hash : "#/not-a-url";
    }
  }

  const problems = new Map<string, string>();
  async function read({ url: alias }: FileInfo): Promise<unknown> {
    const url = urls.get(alias);
    if (!url) return { [UNREADABLE]: "it points at nothing" };
    try {
      const value = await sources.referenced(url);
      if (typeof value !== "object" || value === null) throw new Error("it holds no object");
      prepare(value, url);
      return value;
    } catch (error) {
      problems.set(alias, `cannot read ${label(url)}: ${cause(error)}`);
      return { [UNREADABLE]: problems.get(alias) };
    }
  }

  prepare(root, rootUrl);
  const refs = await new $RefParser().resolve(rootAlias, root, {
    // Our reader replaces the library's own, which would go to any file or host.
    resolve: { file: false, http: false, allowed: { order: 1, canRead: true, read } },
    parse: {
      parsed: { order: 1, canParse: true, allowEmpty: true, parse: (file: FileInfo) => file.data },
    },
  });

  function lookUp(ref: string): JsonObject | string {
    try {
      const found = asObject(refs.get(ref));
      if (typeof found.$ref === "string") return "it only leads to itself";
      return (found[UNREADABLE] as string | undefined) ?? found;
    } catch (error) {
      // The library's own limit on a reference to a reference.
      if (error instanceof RangeError) return "it leads through over 500 other references";
      const { source = "" } = error as { source?: string };
      return (
        problems.get(withoutHash(ref)) ??
        problems.get(withoutHash(source)) ??
        "it points at nothing"
      );
    }
  }

  const targets = new Map<string, JsonObject | string>();
  return (node) => {
    if (!isObject(node) || typeof node.$ref !== "string") return asObject(node);
    const found = targets.get(node.$ref) ?? lookUp(node.$ref);
    targets.set(node.$ref, found);
    if (typeof found !== "string") return found;
    throw new Unimportable(`${places.get(node) ?? "a reference is broken"}: ${found}`);
  };
}
