import type { Document } from "./document.js";
import { type Json, list, object } from "./json.js";

const LOWER_BOUNDS = ["minimum", "minLength", "minItems"];
const UPPER_BOUNDS = ["maximum", "maxLength", "maxItems"];

/** One schema with its `$ref` and `allOf` folded in. */
export function flatten(document: Document, node: unknown): Json {
  const parts = new Set<Json>();
  let schema: Json = {};
  const add = (part: Json): void => {
    if (parts.has(part)) return;
    parts.add(part);
    const { $ref, allOf, ...own } = part;
    if (typeof $ref === "string") add(document.target(part));
    for (const each of list(allOf)) add(object(each));
    schema = merge(schema, own);
  };
  add(object(node));
  return schema;
}

/** What both allow. Where that cannot be said in one keyword, the later schema wins. */
function merge(a: Json, b: Json): Json {
  const merged = { ...a, ...b };
  const both = (key: string) => a[key] !== undefined && b[key] !== undefined;
  if (both("properties")) {
    const properties = new Map(Object.entries(object(a.properties)));
    for (const [name, schema] of Object.entries(object(b.properties))) {
      properties.set(
        name,
        properties.has(name) ? { allOf: [properties.get(name), schema] } : schema,
      );
    }
    merged.properties = Object.fromEntries(properties);
  }
  if (both("required")) merged.required = [...list(a.required), ...list(b.required)];
  if (both("items")) merged.items = { allOf: [a.items, b.items] };
  if (both("enum")) {
    const allowed = new Set(list(a.enum));
    const shared = list(b.enum).filter((value) => allowed.has(value));
    if (shared.length > 0) merged.enum = shared;
  }
  for (const key of LOWER_BOUNDS.filter(both))
    merged[key] = Math.max(Number(a[key]), Number(b[key]));
  for (const key of UPPER_BOUNDS.filter(both))
    merged[key] = Math.min(Number(a[key]), Number(b[key]));
  return merged;
}
