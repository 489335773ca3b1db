import { asList, asObject, isObject, type JsonObject } from "../core/json.js";
import type { Document } from "./document.js";
import { text } from "./json.js";

const LOWER_BOUNDS = ["minimum", "minLength", "minItems"];
const UPPER_BOUNDS = ["maximum", "maxLength", "maxItems"];

/** In a flattened schema, the branches that apply only sometimes, but whose keys are allowed. */
export const CONDITIONAL = "x-mcp-gen-conditional";

export const choicesOf = (schema: JsonObject): unknown => schema.oneOf ?? schema.anyOf;

/** Large documents reach one schema thousands of times. */
const flattened = new WeakMap<JsonObject, JsonObject>();

/** One schema with its `$ref` and `allOf` folded in. */
export function flatten(document: Document, node: unknown): JsonObject {
  const root =
    Object.keys(asObject(node)).join() === "$ref" ? document.target(node) : asObject(node);
  if (!flattened.has(root)) flattened.set(root, fold(partsOf(document, root)));
  return flattened.get(root)!;
}

function fold(parts: JsonObject[]): JsonObject {
  const schema = parts.reduce<JsonObject>(
    (sum, { $ref: _ref, allOf: _all, ...own }) => merge(sum, withConditional(own)),
    {},
  );
  // These two grow with every part, so they are joined once and not copied at each step.
  const having = (key: string): unknown[] => parts.map((part) => part[key]).filter(Boolean);
  const [required, properties] = [having("required"), having("properties")];
  if (required.length > 1) schema.required = required.flatMap(asList);
  if (properties.length > 1) {
    const all = new Map<string, unknown>();
    for (const [name, field] of properties.flatMap((each) => Object.entries(asObject(each)))) {
      all.set(name, all.has(name) ? { allOf: [all.get(name), field] } : field);
    }
    schema.properties = Object.fromEntries(all);
  }
  return schema;
}

/** Each schema once, after those that it includes. A loop, as a chain may be thousands long. */
function partsOf(document: Document, root: JsonObject): JsonObject[] {
  const parts: JsonObject[] = [];
  const seen = new Set<JsonObject>();
  const pending = [{ part: root, opened: false }];
  for (let next; (next = pending.pop());) {
    const { part, opened } = next;
    if (opened) parts.push(part);
    if (seen.has(part)) continue;
    seen.add(part);
    pending.push({ part, opened: true });
    const target = typeof part.$ref === "string" ? [document.target(part)] : [];
    for (const each of [...target, ...asList(part.allOf)].reverse()) {
      pending.push({ part: asObject(each), opened: false });
    }
  }
  return parts;
}

function withConditional(schema: JsonObject): JsonObject {
  const dependent = Object.values(asObject(schema.dependentSchemas ?? schema.dependencies));
  const second = schema.oneOf ? asList(schema.anyOf) : [];
  const branches = [schema.then, schema.else, ...dependent, ...second].filter(isObject);
  if (branches.length === 0) return schema;
  return { ...schema, [CONDITIONAL]: [...new Set([...asList(schema[CONDITIONAL]), ...branches])] };
}

/** What both allow. Where that cannot be said in one keyword, the later schema wins. */
function merge(a: JsonObject, b: JsonObject): JsonObject {
  const merged = { ...a, ...b };
  const both = (key: string) => a[key] !== undefined && b[key] !== undefined;
  // `b` extends a type that has subtypes, so the result is one of them.
  if (both("properties") && !b.discriminator) delete merged.discriminator;
  // Only one list of choices can become a union.
  const displaced = choicesOf(b) && choicesOf(b) !== choicesOf(a) ? asList(choicesOf(a)) : [];
  if (displaced.length > 0) Object.assign(merged, { oneOf: b.oneOf, anyOf: b.anyOf });
  if (displaced.length > 0 || both(CONDITIONAL)) {
    merged[CONDITIONAL] = [...asList(a[CONDITIONAL]), ...displaced, ...asList(b[CONDITIONAL])];
  }
  if (both("items")) merged.items = { allOf: [a.items, b.items] };
  if (both("enum")) {
    const allowed = new Set(asList(a.enum));
    const shared = asList(b.enum).filter((value) => allowed.has(value));
    if (shared.length > 0) merged.enum = shared;
  }
  for (const key of LOWER_BOUNDS.filter(both))
    merged[key] = Math.max(Number(text(a[key])), Number(text(b[key])));
  for (const key of UPPER_BOUNDS.filter(both))
    merged[key] = Math.min(Number(text(a[key])), Number(text(b[key])));
  return merged;
}
