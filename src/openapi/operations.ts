import { asList, asObject, isObject, type JsonObject } from "../core/json.js";
import type { Document } from "./document.js";
import { text, Unimportable } from "./json.js";

const METHODS = ["get", "put", "post", "delete", "options", "head", "patch", "trace", "query"];
const NOT_METHODS = /^(summary|description|servers|parameters|additionalOperations|x-.*)$/is;

export interface Operation {
  /** Method and path, as in `GET /pets/{id}`. */
  key: string;
  method: string;
  path: string;
  id?: string;
  tags: string[];
  node: JsonObject;
  pathItem: JsonObject;
}

export interface Skipped {
  operation: string;
  reason: string;
}

/** Everything in the document that is, or was meant to be, an operation. */
export function listOperations(document: Document): { found: Operation[]; skipped: Skipped[] } {
  const found: Operation[] = [];
  const skipped: Skipped[] = [];
  const attempt = (operation: string, step: () => void): void => {
    try {
      step();
    } catch (error) {
      if (!(error instanceof Unimportable)) throw error;
      skipped.push({ operation, reason: error.message });
    }
  };
  const objectAt = (value: unknown): JsonObject => {
    if (!isObject(value)) throw new Unimportable("it is not an object; check its indentation");
    return document.resolve(value);
  };

  function add(method: string, path: string, value: unknown, pathItem: JsonObject): void {
    const key = `${method} ${path}`;
    attempt(key, () => {
      const node = objectAt(value);
      const tags = [node.tags].flat().flatMap((tag) => text(tag) ?? []);
      found.push({ key, method, path, id: text(node.operationId), tags, node, pathItem });
    });
  }

  function addPath(path: string, item: JsonObject): void {
    for (const [key, value] of Object.entries(item)) {
      const method = key.toLowerCase();
      if (METHODS.includes(method) && (key === method || !(method in item))) {
        add(method.toUpperCase(), path, value, item);
      } else if (!NOT_METHODS.test(key)) {
        skipped.push({ operation: `${key} ${path}`, reason: `"${key}" is not an HTTP method` });
      }
    }
    for (const [method, value] of Object.entries(asObject(item.additionalOperations))) {
      if (!(method.toLowerCase() in item)) add(method, path, value, item);
      else skipped.push({ operation: `${method} ${path}`, reason: "it is declared twice" });
    }
  }

  attempt("paths", () => {
    for (const [path, item] of Object.entries(objectAt(document.root.paths ?? {}))) {
      if (!path.startsWith("x-")) attempt(path, () => addPath(path, objectAt(item)));
    }
  });
  for (const name of Object.keys(asObject(document.root.webhooks))) {
    skipped.push({
      operation: `webhook ${name}`,
      reason: "the API sends this request; a tool cannot",
    });
  }
  return { found, skipped };
}

/** OpenAPI 3.2 nests tags. An operation also belongs to the parents of its own. */
export function withParents(tags: string[], document: Document): string[] {
  const all = new Set(tags);
  for (const tag of all) {
    const parent = text(
      asObject(asList(document.root.tags).find((each) => asObject(each).name === tag)).parent,
    );
    if (parent) all.add(parent);
  }
  return [...all];
}
