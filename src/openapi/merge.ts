import type { Document } from "./document.js";
import { isObject, type Json, list, object } from "./json.js";

const LOWER_BOUNDS = ["minimum", "minLength", "minItems"];
const UPPER_BOUNDS = ["maximum", "maxLength", "maxItems"];

/** In a flattened schema, the branches that apply only sometimes, but whose keys are allowed. */
export const CONDITIONAL = "x-mcp-gen-conditional";

export const choicesOf = (schema: Json): unknown => schema.oneOf ?? schema.anyOf;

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
    schema = merge(schema, withConditional(own));
  };
  add(object(node));
  return schema;
}

function withConditional(schema: Json): Json {
  const dependent = Object.values(object(schema.dependentSchemas ?? schema.dependencies));
  const second = schema.oneOf ? list(schema.anyOf) : [];
  const branches = [schema.then, schema.else, ...dependent, ...second].filter(isObject);
  if (branches.length === 0) return schema;
  return { ...schema, [CONDITIONAL]: [...new Set([...list(schema[CONDITIONAL]), ...branches])] };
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
    // `b` extends a type that has subtypes, so the result is one of them.
    if (!b.discriminator) delete merged.discriminator;
  }
  // Only one list of choices can become a union.
  const displaced = choicesOf(b) && choicesOf(b) !== choicesOf(a) ? list(choicesOf(a)) : [];
  if (displaced.length > 0) Object.assign(merged, { oneOf: b.oneOf, anyOf: b.anyOf });
  if (displaced.length > 0 || both(CONDITIONAL)) {
    merged[CONDITIONAL] = [...list(a[CONDITIONAL]), ...displaced, ...list(b[CONDITIONAL])];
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
