import { UsageError } from "../core/errors.js";
import { asObject, type JsonObject } from "../core/json.js";
import { shown } from "./json.js";
import { loadReferences } from "./references.js";
import { cause, label, Sources, toUrl } from "./source.js";

export interface Document {
  url: URL;
  root: JsonObject;
  /** Swagger 2.0 rather than OpenAPI 3. */
  swagger: boolean;
  /** What `node.$ref` points at, the same object each time; any other node as it is. */
  target(node: unknown): JsonObject;
  /** The target, with the keys beside the `$ref` laid over it. */
  resolve(node: unknown): JsonObject;
}

export async function readDocument(source: string, allowed: string[] = []): Promise<Document> {
  const sources = new Sources(allowed);
  const start = toUrl(source);
  const unreadable = (error: unknown): never => {
    throw new UsageError(`Cannot read ${label(start)}: ${cause(error)}.`);
  };
  const { url, value: root } = await sources.root(start).catch(unreadable);
  checkVersion(root, label(url));

  const target = await loadReferences(sources, url, root).catch(unreadable);
  function resolve(node: unknown): JsonObject {
    const { $ref, ...beside } = asObject(node);
    return typeof $ref === "string" ? { ...target(node), ...beside } : asObject(node);
  }
  return { url, root, swagger: root.openapi === undefined, target, resolve };
}

function checkVersion(root: unknown, file: string): asserts root is JsonObject {
  const { openapi, swagger } = asObject(root);
  if (openapi === undefined && swagger === undefined) {
    throw new UsageError(
      `${file} is not an OpenAPI document: it has no "openapi" or "swagger" key.`,
    );
  }
  // Unquoted in YAML, 2.0 and 3.0 are the numbers 2 and 3.
  const supported = openapi === undefined ? /^2(\.0)?$/ : /^3(\.[012](\..*)?)?$/;
  if (!supported.test(shown(openapi ?? swagger))) {
    throw new UsageError(
      `${file} has version ${shown(openapi ?? swagger)}. Swagger 2.0 and OpenAPI 3.0 to 3.2 can be imported.`,
    );
  }
}
