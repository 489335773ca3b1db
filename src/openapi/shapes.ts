import type { Field, Shape } from "../core/tool-spec.js";
import type { Document } from "./document.js";
import { isObject, type Json, list, numeral, object, text } from "./json.js";
import { flatten } from "./merge.js";
import { isPortableKey } from "./names.js";
import { prose } from "./prose.js";
import { fits, minimumSize, numberShape, size, stringShape } from "./scalars.js";

/** Tried in turn until the shape is within MAX_COST; the last is taken at any cost. */
const DEPTHS = [8, 5, 4, 3, 2];
/** Roughly the characters that the shape adds to the tool list. */
const MAX_COST = 16_000;
const MAX_ENUM_VALUES = 500;
const MAX_DESCRIPTION_BYTES = 800;

const ANY: Shape = { type: "any" };
const OPEN_OBJECT: Shape = { type: "object", fields: [], rest: ANY };
const SHAPING_KEYS = [
  "$ref",
  "type",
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

/**
 * A schema of any OpenAPI version as a Shape. Cycles, and what lies too deep, become open objects,
 * which pass any content on. With `asArguments`, the outermost keys are kept whatever they are.
 */
export function toShape(document: Document, node: unknown, asArguments = false): Shape {
  for (let attempt = 0; ; attempt++) {
    const budget = attempt === DEPTHS.length - 1 ? Infinity : MAX_COST;
    try {
      return convert(
        { document, ancestors: new Set(), budget },
        node,
        DEPTHS[attempt]!,
        asArguments,
      );
    } catch (error) {
      if (error !== tooLarge) throw error;
    }
  }
}

/** A scalar is the same at any depth, and large documents reach each one thousands of times. */
const scalars = new WeakMap<Json, Shape>();

function convert(walk: Walk, node: unknown, depth: number, asArguments = false): Shape {
  const shape = scalars.get(object(node)) ?? describedShape(walk, object(node), depth, asArguments);
  const values = shape.type === "enum" ? shape.values.length : 0;
  walk.budget -= 30 + (shape.description?.length ?? 0) + 10 * values;
  if (walk.budget < 0) throw tooLarge;
  return shape;
}

function describedShape(walk: Walk, node: Json, depth: number, asArguments: boolean): Shape {
  const identity = walk.document.target(node);
  const schema = flatten(walk.document, node);
  const cyclic = walk.ancestors.has(identity);
  walk.ancestors.add(identity);
  const shape = { ...bareShape(walk, schema, cyclic ? Math.min(depth, 0) : depth, asArguments) };
  if (!cyclic) walk.ancestors.delete(identity);

  const own = prose([schema.description], MAX_DESCRIPTION_BYTES);
  shape.description = prose([own, shape.description], 2 * MAX_DESCRIPTION_BYTES) || undefined;
  const nullable = [schema.nullable, schema["x-nullable"]].includes(true);
  if (nullable || list(schema.type).includes("null") || list(schema.enum).includes(null)) {
    shape.nullable = shape.type !== "any";
  }
  const fallback = isNumeric(schema) ? numeral(schema.default) : schema.default;
  if (fallback !== "" && fits(shape, fallback)) shape.default = fallback;
  if (isScalar(shape) && !schema.oneOf && !schema.anyOf) scalars.set(node, shape);
  return shape;
}

const isNumeric = ({ type }: Json): boolean => type === "number" || type === "integer";

export const isScalar = ({ type }: Shape): boolean =>
  !["array", "object", "union", "any"].includes(type);

function bareShape(walk: Walk, schema: Json, depth: number, asArguments: boolean): Shape {
  const values = enumValues(schema);
  if (values.length > 0 && values.length <= MAX_ENUM_VALUES) return { type: "enum", values };

  const choices = list(schema.oneOf ?? schema.anyOf);
  const options = choices.filter((choice) => object(choice).type !== "null");
  // "This or null" is no real choice, and takes no depth.
  const single = options.length === 1;
  // A subtype inherits its parent's list of subtypes. Choices that only add rules shape nothing.
  const branches =
    !walk.ancestors.has(choices) &&
    options.some((option) => SHAPING_KEYS.some((key) => key in object(option)));
  if (!branches || (depth <= 0 && !single)) {
    return union(typesOf(schema).map((type) => typedShape(walk, schema, type, depth, asArguments)));
  }

  const {
    oneOf: _one,
    anyOf: _any,
    description: _text,
    default: _default,
    nullable: _null,
    ...common
  } = schema;
  walk.ancestors.add(choices);
  const shape = union(
    options.map((option) =>
      convert(walk, { allOf: [common, option] }, single ? depth : depth - 1, single && asArguments),
    ),
  );
  walk.ancestors.delete(choices);
  return options.length < choices.length && shape.type !== "any"
    ? { ...shape, nullable: true }
    : shape;
}

function enumValues(schema: Json): (string | number | boolean)[] {
  const values = ("const" in schema ? [schema.const] : list(schema.enum)).filter(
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
  return [...new Set(typed as string[])];
}

function typesOf(schema: Json): unknown[] {
  if (schema.type !== undefined) return [schema.type].flat().filter((type) => type !== "null");
  if (schema.properties || schema.additionalProperties) return ["object"];
  return schema.items ? ["array"] : [];
}

function typedShape(
  walk: Walk,
  schema: Json,
  type: unknown,
  depth: number,
  asArguments: boolean,
): Shape {
  switch (type) {
    case "string":
      return stringShape(schema);
    case "number":
    case "integer":
      return numberShape(schema, type);
    case "boolean":
      return { type };
    case "array": {
      const items = depth < 0 || schema.prefixItems ? ANY : convert(walk, schema.items, depth - 1);
      return {
        type,
        items,
        minItems: minimumSize(schema.minItems),
        maxItems: size(schema.maxItems),
      };
    }
    case "object":
      return depth > 0 ? objectShape(walk, schema, depth, asArguments) : OPEN_OBJECT;
    default:
      return ANY;
  }
}

function objectShape(walk: Walk, schema: Json, depth: number, asArguments: boolean): Shape {
  const required = new Set(list(schema.required).map(text));
  const properties = new Map(Object.entries(object(schema.properties)));
  const extra = schema.additionalProperties ?? properties.size === 0;
  for (const name of required) if (name && !properties.has(name)) properties.set(name, extra);

  const fields: Field[] = [...properties]
    .filter(([, node]) => !isReadOnly(walk.document, object(node)))
    .map(([name, node]) => ({
      name,
      shape: convert(walk, node, depth - 1),
      optional: !required.has(name),
    }));
  const open = extra || schema.patternProperties ? ANY : undefined;
  const rest =
    isObject(extra) && !schema.patternProperties ? convert(walk, extra, depth - 1) : open;
  const shape: Shape = { type: "object", fields, rest };
  return asArguments && !rest ? shape : withPortableKeys(shape);
}

function isReadOnly(document: Document, node: Json): boolean {
  return (node.$ref || node.allOf ? flatten(document, node) : node).readOnly === true;
}

/** Keys that clients would refuse in a schema are described instead, and passed on as they are. */
function withPortableKeys(shape: Extract<Shape, { type: "object" }>): Shape {
  const odd = shape.fields.filter((field) => !isPortableKey(field.name));
  if (odd.length === 0) return shape;
  const keys = odd.map(
    ({ name, shape, optional }) =>
      `${JSON.stringify(name)} (${shape.type}${optional ? "" : ", required"})`,
  );
  const fields = shape.fields.filter((field) => isPortableKey(field.name));
  return { type: "object", fields, rest: ANY, description: `Also takes ${keys.join(", ")}.` };
}

function union(shapes: Shape[]): Shape {
  const options = [...new Map(shapes.map((shape) => [JSON.stringify(shape), shape])).values()];
  if (options.length === 0 || options.some((option) => option.type === "any")) return ANY;
  return options.length === 1 ? options[0]! : { type: "union", options: options.map(opened) };
}

/** The first option that fits is taken, and must not drop the keys meant for a later one. */
function opened(shape: Shape): Shape {
  if (shape.type === "array") return { ...shape, items: opened(shape.items) };
  if (shape.type !== "object") return shape;
  const fields = shape.fields.map((field) => ({ ...field, shape: opened(field.shape) }));
  return { ...shape, fields, rest: shape.rest ? opened(shape.rest) : ANY };
}
