import { asList, asObject, type JsonObject } from "../core/json.js";
import type { ObjectShape } from "../core/tool-spec.js";
import type { Document } from "./document.js";
import { text } from "./json.js";
import { choicesOf, CONDITIONAL, flatten } from "./merge.js";
import { isPortableKey } from "./names.js";

export interface Keys {
  /** The schema of each key that the document names. */
  properties: Map<string, unknown>;
  required: Set<string>;
  /** The schema of any other key, or false if there may be none. */
  others: unknown;
}

const requiredBy = (schema: JsonObject): string[] =>
  asList(schema.required).flatMap((name) => text(name) ?? []);

/** What a schema itself says of keys that it does not name. Undefined if nothing. */
const othersOf = (schema: JsonObject): unknown =>
  schema.patternProperties ? true : (schema.additionalProperties ?? schema.unevaluatedProperties);

/**
 * The keys of a flattened object schema. JSON Schema allows any others unless it is told not to,
 * but documents seldom mean that, and such a key is more likely a misspelling.
 */
export function keysOf(document: Document, schema: JsonObject): Keys {
  const properties = new Map(Object.entries(asObject(schema.properties)));
  const branches = conditionalBranches(document, schema);
  const conditional = new Map<string, unknown>();
  for (const [name, node] of branches.flatMap((each) =>
    Object.entries(asObject(each.properties)),
  )) {
    conditional.set(name, conditional.has(name) ? true : node);
  }
  for (const [name, node] of conditional) if (!properties.has(name)) properties.set(name, node);

  // A value of a type with a discriminator may be of any subtype, with that subtype's keys.
  const hasSubtypes = schema.discriminator !== undefined && choicesOf(schema) === undefined;
  const others =
    othersOf(schema) ?? (properties.size === 0 || hasSubtypes || branches.some(othersOf));
  for (const name of [schema, ...branches].flatMap(requiredBy)) {
    if (!properties.has(name)) properties.set(name, others || true);
  }
  return { properties, required: new Set(requiredBy(schema)), others };
}

function conditionalBranches(document: Document, schema: JsonObject): JsonObject[] {
  const nodes = new Set(asList(schema[CONDITIONAL]));
  const branches: JsonObject[] = [];
  for (const node of nodes) {
    const branch = flatten(document, node);
    branches.push(branch);
    for (const next of [...asList(branch[CONDITIONAL]), ...asList(choicesOf(branch))])
      nodes.add(next);
  }
  return branches;
}

/** Keys that clients would refuse in a schema are described instead, and passed on as they are. */
export function withPortableKeys(shape: ObjectShape): ObjectShape {
  const odd = shape.fields.filter((field) => !isPortableKey(field.name));
  if (odd.length === 0) return shape;
  const keys = odd.map(
    ({ name, shape, optional }) =>
      `${JSON.stringify(name)} (${shape.type}${optional ? "" : ", required"})`,
  );
  return {
    ...shape,
    fields: shape.fields.filter((field) => isPortableKey(field.name)),
    rest: shape.rest && { type: "any" },
    unlisted: shape.rest ? undefined : odd.map(({ name }) => name),
    description: `${shape.description ?? ""} Also takes ${keys.join(", ")}.`.trim(),
  };
}
