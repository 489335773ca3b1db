import { asList, asObject, isObject, type JsonObject } from "../core/json.js";
import type { Field, Shape } from "../core/tool-spec.js";
import type { Document } from "./document.js";
import { readable } from "./html.js";
import { numeral, text, Unimportable } from "./json.js";
import { keysOf, withPortableKeys } from "./keys.js";
import { choicesOf, CONDITIONAL, flatten } from "./merge.js";
import { prose } from "./prose.js";
import {
  fits,
  impliedType,
  isRounded,
  minimumItems,
  numberShape,
  size,
  stringShape,
} from "./scalars.js";
import { ANY, union } from "./unions.js";

/** Roughly the characters that a shape should add to the tool list, and the most that it may. */
const WANTED_COST = 16_000;
const MAX_COST = 500_000;
/** Tried in turn until the shape is within the budget. */
const ATTEMPTS = [
  ...[8, 5, 4, 3].map((depth) => ({ depth, budget: WANTED_COST })),
  ...[2, 1].map((depth) => ({ depth, budget: MAX_COST })),
];
/** Of choices directly within choices. */
const MAX_NESTED_CHOICES = 20;
const MAX_ENUM_VALUES = 500;
const MAX_DESCRIPTION_BYTES = 800;

const OPEN_OBJECT: Shape = { type: "object", fields: [], rest: ANY };
const SHAPING_KEYS = [
  "$ref",
  "type",
  "format",
  "properties",
  "items",
  "enum",
  "const",
  "allOf",
  "oneOf",
  "anyOf",
];

const tooLarge = new Error("over budget");

interface Walk {
  document: Document;
  ancestors: Set<unknown>;
  budget: number;
}

interface Place {
  /** How many more levels are spelled out. */
  depth: number;
  /** Whether the keys become a tool's arguments, which get portable names later. */
  asArguments?: boolean;
  /** The lists of choices from which this schema was chosen. */
  chosenFrom?: unknown[];
}

/**
 * A schema of any OpenAPI version as a Shape. Cycles, and what lies too deep, become open objects,
 * which pass any content on. With `asArguments`, the outermost keys are kept whatever they are.
 */
export function toShape(document: Document, node: unknown, asArguments = false): Shape {
  for (const { depth, budget } of ATTEMPTS) {
    try {
      return convert({ document, ancestors: new Set(), budget }, node, { depth, asArguments });
    } catch (error) {
      if (error !== tooLarge) throw error;
    }
  }
  throw new Unimportable(`one of its schemas has over ${MAX_COST} characters at its top level`);
}

/** A scalar is the same at any depth, and large documents reach each one thousands of times. */
const scalars = new WeakMap<JsonObject, Shape>();

function convert(walk: Walk, node: unknown, place: Place): Shape {
  const shape = scalars.get(asObject(node)) ?? describedShape(walk, asObject(node), place);
  const values = shape.type === "enum" ? shape.values.length : 0;
  walk.budget -= 30 + (shape.description?.length ?? 0) + 10 * values;
  if (walk.budget < 0) throw tooLarge;
  return shape;
}

function describedShape(walk: Walk, node: JsonObject, place: Place): Shape {
  const identity = walk.document.target(node);
  const schema = flatten(walk.document, node);
  const cyclic = walk.ancestors.has(identity);
  walk.ancestors.add(identity);
  const depth = cyclic ? Math.min(place.depth, 0) : place.depth;
  const shape = { ...bareShape(walk, schema, { ...place, depth }) };
  if (!cyclic) walk.ancestors.delete(identity);

  const own = prose([readable(schema.description)], MAX_DESCRIPTION_BYTES);
  shape.description = prose([own, shape.description], 2 * MAX_DESCRIPTION_BYTES) || undefined;
  const nullable = [schema.nullable, schema["x-nullable"]].includes(true);
  if (nullable || asList(schema.type).includes("null") || asList(schema.enum).includes(null)) {
    shape.nullable = shape.type !== "any";
  }
  const fallback = isNumeric(schema) ? numeral(schema.default) : schema.default;
  if (fallback !== "" && fits(shape, fallback)) shape.default = fallback;
  if (isScalar(shape) && !schema.oneOf && !schema.anyOf) scalars.set(node, shape);
  return shape;
}

const isNumeric = ({ type }: JsonObject): boolean => type === "number" || type === "integer";

export const isScalar = ({ type }: Shape): boolean =>
  !["array", "object", "union", "any"].includes(type);

export const mayBeText = (shape: Shape): boolean =>
  shape.type === "union" ? shape.options.some(mayBeText) : ["string", "any"].includes(shape.type);

function bareShape(walk: Walk, schema: JsonObject, place: Place): Shape {
  const values = enumValues(schema);
  if (values.length > 0 && values.length <= MAX_ENUM_VALUES) return { type: "enum", values };
  const typed = (whole: JsonObject): Shape =>
    union(typesOf(whole).map((type) => typedShape(walk, whole, type, place)));

  const { depth, asArguments, chosenFrom = [] } = place;
  const choices = asList(choicesOf(schema));
  // A subtype inherits its parent's list of subtypes.
  if (choices.length === 0 || chosenFrom.includes(choices)) return typed(schema);
  if (chosenFrom.length === MAX_NESTED_CHOICES) return ANY;
  const options = choices.filter((choice) => asObject(choice).type !== "null");
  // Choices that only add rules shape nothing, but they may name keys.
  if (!options.some((option) => SHAPING_KEYS.some((key) => key in asObject(option)))) {
    return typed({ ...schema, [CONDITIONAL]: [...asList(schema[CONDITIONAL]), ...options] });
  }
  // "This or null" is no real choice, and takes no depth.
  const single = options.length === 1;
  if (depth <= 0 && !single) return typed(schema);

  const within: Place = {
    depth: single ? depth : depth - 1,
    asArguments: single && asArguments,
    chosenFrom: [...chosenFrom, choices],
  };
  const common = commonPart(schema);
  const shape = union(
    options.map((option) => convert(walk, { allOf: [common, option] }, within)),
    { mixable: !schema.oneOf && !schema.discriminator },
  );
  return options.length < choices.length && shape.type !== "any"
    ? { ...shape, nullable: true }
    : shape;
}

/** What a schema with choices says of every one of them. */
function commonPart(schema: JsonObject): JsonObject {
  const {
    oneOf: _one,
    anyOf: _any,
    description: _text,
    default: _default,
    nullable: _null,
    discriminator,
    ...common
  } = schema;
  const key = text(asObject(discriminator).propertyName);
  if (!key) return common;
  // The choices often leave the key that tells them apart undeclared.
  const declaration = { properties: { [key]: { type: "string" } } };
  return { ...common, [CONDITIONAL]: [...asList(common[CONDITIONAL]), declaration] };
}

function enumValues(schema: JsonObject): (string | number | boolean)[] {
  const values = ("const" in schema ? [schema.const] : asList(schema.enum)).filter(
    (value) => value !== null,
  );
  if (values.some((value) => typeof value === "object") || schema.type === "array") return [];
  // Unquoted in YAML, the members of a text enum may have been read as numbers or booleans.
  const typed =
    schema.type === "string"
      ? values.map(String)
      : isNumeric(schema)
        ? values.map(numeral)
        : values;
  if (values.some(isRounded) || typed.some(isRounded)) return [];
  return [...new Set(typed as string[])];
}

function typesOf(schema: JsonObject): unknown[] {
  if (schema.type !== undefined) return [schema.type].flat().filter((type) => type !== "null");
  if (asList(schema.enum ?? [schema.const]).some(isRounded)) return ["integer"];
  if (schema.properties || schema.additionalProperties) return ["object"];
  return schema.items ? ["array"] : [impliedType(schema) ?? []].flat();
}

function typedShape(walk: Walk, schema: JsonObject, type: unknown, place: Place): Shape {
  const { depth } = place;
  switch (type) {
    case "string":
    case "file":
      return stringShape(schema);
    case "number":
    case "integer":
      return numberShape(schema, type);
    case "boolean":
      return { type };
    case "array": {
      const items =
        depth < 0 || schema.prefixItems ? ANY : convert(walk, schema.items, { depth: depth - 1 });
      return {
        type,
        items,
        minItems: minimumItems(schema.minItems, items),
        maxItems: size(schema.maxItems),
      };
    }
    case "object":
      return depth > 0 ? objectShape(walk, schema, place) : OPEN_OBJECT;
    default:
      return ANY;
  }
}

function objectShape(walk: Walk, schema: JsonObject, { depth, asArguments }: Place): Shape {
  const { properties, required, others } = keysOf(walk.document, schema);
  const below = (node: unknown): Shape => convert(walk, node, { depth: depth - 1 });
  const fields: Field[] = [...properties]
    .filter(([, node]) => node !== false && !isReadOnly(walk.document, asObject(node)))
    .map(([name, node]) => ({ name, shape: below(node), optional: !required.has(name) }));
  const rest = isObject(others) ? below(others) : others ? ANY : undefined;
  const shape: Shape = { type: "object", fields, rest };
  return asArguments ? shape : withPortableKeys(shape);
}

function isReadOnly(document: Document, node: JsonObject): boolean {
  return (node.$ref || node.allOf ? flatten(document, node) : node).readOnly === true;
}
