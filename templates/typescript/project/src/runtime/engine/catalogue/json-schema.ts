// The JSON Schema that clients see. It keeps to what all of them accept, and refuses nothing that
// zod would accept: some clients check arguments and results against it, and the server checks the
// rest.
import { z } from "zod";
import { withoutHandleDefault } from "./wire-schema.js";
import { foreignPart } from "./zod-parts.js";

export type JsonSchema = z.core.JSONSchema.BaseSchema;
type Side = "input" | "output";

const SCALARS: JsonSchema[] = (["string", "number", "boolean", "null"] as const).map((type) => ({
  type,
}));
const OBJECT: JsonSchema = { type: "object" };
const LIST: JsonSchema = { type: "array", items: {} };
const ANYTHING = {
  input: [...SCALARS, OBJECT, { type: "array", items: { anyOf: [...SCALARS, OBJECT, LIST] } }],
  output: [...SCALARS, OBJECT, LIST],
} satisfies Record<Side, JsonSchema[]>;

/** What to write in place of a type that JSON does not have. */
const REPLACEMENTS: Record<string, string> = {
  set: "z.array()",
  map: "z.record()",
  file: "z.base64()",
  nan: "z.number().nullable()",
  symbol: "z.string()",
  promise: "the schema of its value",
  function: "a schema of plain data",
};

const CLASS_REPLACEMENTS: Record<string, string> = {
  Date: "z.date()",
  URL: "z.url()",
  Uint8Array: "z.base64()",
  Buffer: "z.base64()",
  Set: "z.array()",
  Map: "z.record()",
};

const BOUNDS = ["minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum"] as const;
/** The formats on which zod and clients' validators agree. */
const SAFE_FORMATS = ["uuid", "date", "date-time"];
/** Once a schema has this many nodes, a reference is listed as "any value" and not written out. */
const MAX_NODES = 5000;

/** An object with `properties`, no references, `items` on every array, and a type for every value. */
export function toJsonSchema(schema: z.ZodType, side: Side): JsonSchema {
  const { $schema: _dialect, $defs = {}, ...root } = fromZod(schema, side);
  let nodes = 0;

  function portable(given: z.core.JSONSchema._JSONSchema | undefined, open: string[]): JsonSchema {
    nodes++;
    const { $ref, id: _id, ...node } = typeof given === "object" ? given : ({} as JsonSchema);
    if ($ref) {
      const target = $ref === "#" ? root : $defs[$ref.slice("#/$defs/".length)];
      const isCut = open.includes($ref) || nodes > MAX_NODES;
      const standIn = isCut ? (target?.type === "object" ? OBJECT : {}) : target;
      return portable({ ...standIn, ...node }, [...open, $ref]);
    }
    const child = (each: z.core.JSONSchema._JSONSchema | undefined): JsonSchema =>
      portable(each, open);
    if (node.minimum === Number.MIN_SAFE_INTEGER) delete node.minimum;
    if (node.maximum === Number.MAX_SAFE_INTEGER) delete node.maximum;
    // A bound of Infinity is null in JSON, and a client that cannot compile one schema lists no tool.
    for (const bound of BOUNDS) if (!Number.isFinite(node[bound])) delete node[bound];

    if (node.properties) {
      const fields = Object.entries(node.properties).map(([key, field]) => [key, child(field)]);
      node.properties = Object.fromEntries(fields) as Record<string, JsonSchema>;
      node.additionalProperties ??= false;
      if (side === "output" && node.required) {
        node.required = node.required.filter((key) => !mayBeUndefined(node.properties![key]));
      }
    }
    if (typeof node.additionalProperties === "object") {
      const isOpen = Object.keys(node.additionalProperties).length === 0;
      node.additionalProperties = isOpen || child(node.additionalProperties);
    }
    // zod takes the first branch that fits, where `oneOf` would refuse a value that fits two.
    if (node.oneOf) [node.anyOf, node.oneOf] = [node.oneOf, undefined];
    for (const list of ["anyOf", "allOf", "prefixItems"] as const) {
      if (node[list]) node[list] = node[list].map(child);
    }
    if (node.type === "array") {
      const rest = child(node.items as JsonSchema | undefined);
      // A validator of draft 7 knows no `prefixItems`, and holds every element to `items`.
      const first = node.items ? ((node.prefixItems ?? []) as JsonSchema[]) : [];
      node.items = first.length > 0 ? { anyOf: [...first, rest] } : rest;
    }
    return node.allOf && !node.type ? mergeAllOf(node) : withOneType(node, side);
  }

  const json = portable(root, ["#"]);
  if (json.type === "object") return { ...json, properties: json.properties ?? {} };
  // What a transform returns cannot be known before it runs.
  if (side === "output" && json.anyOf === ANYTHING.output) return { ...OBJECT, properties: {} };
  throw new Error(`its ${side} must be one z.object(). Enforce a choice between fields in code`);
}

function fromZod(schema: z.ZodType, side: Side): JsonSchema {
  try {
    return z.toJSONSchema(schema, {
      io: side,
      unrepresentable: "any",
      override: ({ zodSchema, jsonSchema, path }) => adapt(zodSchema, jsonSchema, side, path),
    });
  } catch (error) {
    const path = foreignPart(schema);
    if (!path) throw error;
    const [place, example] =
      path.length > 0 ? [`${side} "${path.join(".")}"`, "z.string()"] : [side, "z.object()"];
    throw new Error(
      `its ${place} is not a schema of zod 4. Write one such as ${example}, with z from "zod"`,
      { cause: error },
    );
  }
}

/** A value of no known type, such as a transform's, may be undefined, which JSON leaves out. */
function mayBeUndefined(field: z.core.JSONSchema._JSONSchema | undefined): boolean {
  if (typeof field !== "object" || !field.anyOf) return false;
  return field.anyOf === ANYTHING.output || field.anyOf.some(mayBeUndefined);
}

/** What to write instead, if no value of this schema can travel as JSON. */
function replacementFor({ _zod: { def, bag } }: z.core.$ZodTypes, side: Side): string | undefined {
  if (def.type === "literal" && def.values.some((value) => typeof value === "bigint")) {
    return "a literal number or string";
  }
  if (!("Class" in bag)) return REPLACEMENTS[def.type];
  const { name, prototype } = bag.Class as { name: string; prototype: object };
  // An instance is sent as its fields or by its toJSON. Built-in collections have neither.
  const canBeSent = "toJSON" in prototype || !(Symbol.toStringTag in prototype);
  if (side === "output" && canBeSent) return undefined;
  return CLASS_REPLACEMENTS[name] ?? "z.object()";
}

/** Corrects what zod has made of one schema. */
function adapt(
  schema: z.core.$ZodTypes,
  json: JsonSchema,
  side: Side,
  path: (string | number)[],
): void {
  const { def } = schema._zod;
  const replacement = replacementFor(schema, side);
  if (replacement) {
    const field = path.filter((_, index) => path[index - 1] === "properties").join(".");
    throw new Error(
      `its ${side} "${field}" has a type that JSON lacks. Write ${replacement} instead`,
    );
  }
  if (def.type === "date") Object.assign(json, { type: "string", format: "date-time" });
  if (def.type === "bigint") Object.assign(json, { type: "string", pattern: "^-?[0-9]+$" });
  if (def.type === "string") loosenString(def, json, side);
  // Validators divide in floating point, and so find that 19.99 is no multiple of 0.01.
  if (!Number.isInteger(json.multipleOf ?? 1)) delete json.multipleOf;
  if (def.type === "record" && json.patternProperties) delete json.patternProperties;
  if (def.type === "record" && side === "output") delete json.required;
  if (def.type === "optional" && withoutHandleDefault(def.innerType) !== def.innerType) {
    delete json.default;
  }
}

function loosenString(def: z.core.$ZodStringDef, json: JsonSchema, side: Side): void {
  const checks = [def, ...(def.checks ?? []).map((check) => check._zod.def)];
  const isRewritten = checks.some((check) => "check" in check && check.check === "overwrite");
  const hasFlags = checks.some(
    (check) =>
      "pattern" in check && /[ims]/.test((check.pattern as RegExp | undefined)?.flags ?? ""),
  );
  const { format, pattern } = json;
  delete json.allOf;
  // A named format, such as "email", is listed in place of its long pattern.
  const isNamed = format !== undefined && !/^(regex|starts_with|ends_with|includes)$/.test(format);
  if (pattern && (isNamed || hasFlags || isRewritten || !isPortable(pattern))) delete json.pattern;
  if (format && (isRewritten || !SAFE_FORMATS.includes(format))) {
    delete json.format;
    if (isNamed && side === "input") json.description ??= `Format: ${format}`;
  }
  // The model can still read a pattern that validators would get wrong.
  const own = checks.filter((check) => "format" in check && check.format === "regex");
  if (side === "input" && own.length > (json.pattern ? 1 : 0)) {
    const patterns = own.map((check) => String((check as z.core.$ZodCheckRegexDef).pattern));
    json.description ??= `Must match ${patterns.join(" and ")}`;
  }
  if (isRewritten || side === "output") {
    delete json.minLength;
    delete json.maxLength;
  }
}

/** Clients compile a pattern with the `u` flag, or in engines without lookarounds. */
function isPortable(pattern: string): boolean {
  // With that flag an emoji is one character and not two, which changes what a count means.
  const countsAnything = /(?<!\\)\.\{|\[\^[^\]]*\]\{|\\[SWD]\{/;
  if (countsAnything.test(pattern) || /\(\?<?[=!]|\\[1-9k]/.test(pattern)) return false;
  try {
    return Boolean(new RegExp(pattern, "u"));
  } catch {
    return false;
  }
}

/** The sides of an intersection are each closed to the other's keys, so they are listed as one. */
function mergeAllOf({ allOf = [], ...node }: JsonSchema): JsonSchema {
  const objects = allOf.filter((part) => part.type === "object");
  if (objects.length === 0) return { ...allOf[0], ...node };
  const properties: Record<string, JsonSchema> = {};
  for (const [key, field] of objects.flatMap((part) => Object.entries(part.properties ?? {}))) {
    const other = properties[key];
    properties[key] = other
      ? mergeAllOf({ allOf: [other, field as JsonSchema] })
      : (field as JsonSchema);
  }
  const required = [...new Set(objects.flatMap((part) => part.required ?? []))];
  const isClosed = allOf.every((part) => part.additionalProperties === false);
  return { ...node, type: "object", properties, required, additionalProperties: !isClosed };
}

/** Some clients refuse a value without a `type`, or with a list of them. */
function withOneType(node: JsonSchema, side: Side): JsonSchema {
  const { type, ...rest } = node as JsonSchema & { type?: unknown };
  if (typeof type === "string" || rest.anyOf) return node;
  const types: unknown =
    type ?? rest.enum?.map((value) => (value === null ? "null" : typeof value));
  if (!Array.isArray(types)) return { ...rest, anyOf: ANYTHING[side] };
  return { ...rest, anyOf: [...new Set(types)].map((each) => ({ type: each })) };
}
