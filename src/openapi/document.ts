import { $RefParser, type FileInfo } from "@apidevtools/json-schema-ref-parser";
import { UsageError } from "../core/errors.js";
import { isObject, type Json, object, Unimportable } from "./json.js";
import { cause, label, Sources, toUrl } from "./source.js";

export interface Document {
  url: URL;
  root: Json;
  /** Swagger 2.0 rather than OpenAPI 3. */
  swagger: boolean;
  /** What `node.$ref` points at, the same object each time; any other node as it is. */
  target(node: unknown): Json;
  /** The target, with the keys beside the `$ref` laid over it. */
  resolve(node: unknown): Json;
}

/** Stands in for a file that could not be read, so that only the operations that need it fail. */
const UNREADABLE = "x-mcp-gen-unreadable";

/** References are followed on demand: most are in responses, which the import does not need. */
export async function readDocument(source: string, allowed: string[] = []): Promise<Document> {
  const sources = new Sources(allowed);
  const start = toUrl(source);
  const { url, value: root } = await sources.root(start).catch((error: unknown) => {
    throw new UsageError(`Cannot read ${label(start)}: ${cause(error)}.`);
  });
  checkVersion(root, label(url));

  const places = new WeakMap<Json, string>();
  const problems = new Map<string, string>();
  noteReferences(root, label(url), places);

  async function read(file: FileInfo): Promise<Json> {
    const at = new URL(file.url, "file:///");
    try {
      const value = await sources.referenced(at);
      if (typeof value !== "object" || value === null) throw new Error("it holds no object");
      noteReferences(value, label(at), places, at);
      return value as Json;
    } catch (error) {
      const problem = `cannot read ${label(at)}: ${cause(error)}`;
      problems.set(file.url, problem);
      return { [UNREADABLE]: problem };
    }
  }
  const refs = await new $RefParser().resolve(url.href, root, {
    // Our reader replaces the library's own, which would go to any file or host.
    resolve: { file: false, http: false, allowed: { order: 1, canRead: true, read } },
    parse: {
      parsed: { order: 1, canParse: true, allowEmpty: true, parse: (file: FileInfo) => file.data },
    },
  });

  const targets = new Map<string, Json | string>();
  function lookUp(ref: string): Json | string {
    try {
      const found = object(refs.get(ref));
      if (typeof found.$ref === "string") return "it only leads to itself";
      return (found[UNREADABLE] as string | undefined) ?? found;
    } catch (error) {
      const { source = "" } = error as { source?: string };
      return problems.get(source.replace(/#.*/s, "")) ?? "it points at nothing";
    }
  }
  function target(node: unknown): Json {
    if (!isObject(node) || typeof node.$ref !== "string") return object(node);
    const found = targets.get(node.$ref) ?? lookUp(node.$ref);
    targets.set(node.$ref, found);
    if (typeof found !== "string") return found;
    throw new Unimportable(`${places.get(node) ?? `the reference ${node.$ref}`}: ${found}`);
  }
  function resolve(node: unknown): Json {
    const { $ref, ...beside } = object(node);
    return typeof $ref === "string" ? { ...target(node), ...beside } : object(node);
  }
  return { url, root, swagger: root.openapi === undefined, target, resolve };
}

function checkVersion(root: unknown, file: string): asserts root is Json {
  const { openapi, swagger } = object(root);
  if (openapi === undefined && swagger === undefined) {
    throw new UsageError(
      `${file} is not an OpenAPI document: it has no "openapi" or "swagger" key.`,
    );
  }
  // Unquoted in YAML, 2.0 and 3.0 are the numbers 2 and 3.
  const supported = openapi === undefined ? /^2(\.0)?$/ : /^3(\.[012](\..*)?)?$/;
  if (!supported.test(String(openapi ?? swagger))) {
    throw new UsageError(
      `${file} has version ${String(openapi ?? swagger)}. Swagger 2.0 and OpenAPI 3.0 to 3.2 can be imported.`,
    );
  }
}

/** Remembers where each reference stands, and makes those outside the main file absolute. */
function noteReferences(root: unknown, file: string, places: WeakMap<Json, string>, base?: URL) {
  const seen = new Set<object>();
  const visit = (node: unknown, pointer: string): void => {
    if (typeof node !== "object" || node === null || seen.has(node)) return;
    seen.add(node);
    if (isObject(node) && typeof node.$ref === "string") {
      places.set(node, `${file} at ${pointer} refers to ${node.$ref}`);
      if (base && URL.canParse(node.$ref, base.href)) node.$ref = new URL(node.$ref, base).href;
    }
    for (const [key, child] of Object.entries(node)) {
      if (typeof child !== "object") continue;
      visit(child, `${pointer}/${key.replaceAll("~", "~0").replaceAll("/", "~1")}`);
    }
  };
  visit(root, "#");
}
