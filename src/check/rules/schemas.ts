import { Ajv2020 } from "ajv/dist/2020.js";
import type { Observation } from "../findings.js";
import { asList, asObject, isObject, type JsonObject } from "../../core/json.js";
import { clip, quote } from "../text.js";
import type { Tool } from "../tool-list.js";

const combinators = ["oneOf", "anyOf", "allOf"];
const dialect = "https://json-schema.org/draft/2020-12/schema";
const ajv = new Ajv2020({ validateFormats: false, code: { optimize: false } });

/** The schemas that say what a model may send. Conditions, such as `not` and `if`, do not. */
function* children(schema: JsonObject, path: string): Generator<[unknown, string]> {
  for (const [key, child] of Object.entries(asObject(schema.properties)))
    yield [child, `${path}.${clip(key, 70)}`];
  for (const keyword of ["$defs", "definitions", "patternProperties"]) {
    for (const [key, child] of Object.entries(asObject(schema[keyword]))) {
      yield [child, `${path}.${keyword}.${clip(key, 70)}`];
    }
  }
  for (const child of [schema.items, schema.prefixItems].flat()) yield [child, `${path}[]`];
  yield [schema.additionalProperties, `${path}.*`];
  for (const keyword of combinators) {
    for (const child of asList(schema[keyword])) yield [child, path];
  }
}

/** A $ref has a rule of its own. */
function isTyped(schema: unknown): boolean {
  if (!isObject(schema)) return schema === false;
  const choices = asList(schema.anyOf ?? schema.oneOf);
  if (schema.type !== undefined || schema.$ref !== undefined) return true;
  return (choices.length > 0 && choices.every(isTyped)) || asList(schema.allOf).some(isTyped);
}

function* walk(schema: unknown, path: string, isRoot = false): Generator<Observation> {
  if (!isObject(schema)) return;
  if (schema.$ref !== undefined) yield { id: "schema-ref", seen: `${path}: ${quote(schema.$ref)}` };
  if ([schema.type].flat().includes("array") && schema.items === undefined) {
    yield { id: "schema-array-items", seen: path };
  }
  if (
    schema.type === "string" &&
    !["date-time", "enum", undefined].includes(schema.format as string)
  ) {
    yield { id: "schema-format", seen: `${path}: ${quote(schema.format)}` };
  }
  for (const [key, child] of Object.entries(asObject(schema.properties))) {
    if (!isTyped(child)) yield { id: "schema-untyped", seen: `${path}.${clip(key, 70)}` };
    if (/^[\w-]{1,64}$/.test(key)) continue;
    // Anthropic's API takes dots, and is only known to refuse the names of top-level arguments.
    const refused = !/^[\w.-]{1,64}$/.test(key) && isRoot;
    yield {
      id: "schema-property-name",
      seen: `${path}: ${quote(key)}`,
      level: refused ? "error" : "warning",
    };
  }
  for (const [child, childPath] of children(schema, path)) yield* walk(child, clip(childPath, 300));
}

export function* checkSchemas({ name, inputSchema, outputSchema }: Tool): Generator<Observation> {
  const tool = clip(name, 70);
  const root = asObject(inputSchema);
  const combinator = combinators.find((keyword) => keyword in root);
  if (root.type !== "object") {
    yield { id: "schema-root", seen: `${tool}: its type is ${quote(root.type)}` };
  } else if (combinator) {
    yield { id: "schema-root", seen: `${tool}: ${combinator} at the root` };
  } else if (root.properties === undefined) {
    yield { id: "schema-no-properties", seen: tool };
  }
  // Clients read a schema as 2020-12 whatever its label says.
  if (!ajv.validate(dialect, root)) {
    const { instancePath = "", message } = ajv.errors?.[0] ?? {};
    yield { id: "schema-invalid", seen: `${tool}: ${clip(instancePath)} ${message}` };
  }
  yield* walk(root, tool, true);
  const label = asObject(outputSchema).$schema;
  if (label !== undefined && label !== dialect && label !== `${dialect}#`) {
    yield { id: "schema-dialect", seen: `${tool}: ${quote(label)}` };
  }
}
