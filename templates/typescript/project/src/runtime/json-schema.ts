import type { StandardSchemaWithJSON } from "@modelcontextprotocol/server";
import { z } from "zod";

export type JsonSchema = z.core.JSONSchema.BaseSchema;

const SCALARS: JsonSchema[] = (["string", "number", "boolean", "null"] as const).map((type) => ({
  type,
}));
const OBJECT: JsonSchema = { type: "object" };
const ANYTHING = {
  input: [...SCALARS, OBJECT, { type: "array", items: { anyOf: [...SCALARS, OBJECT] } }],
  // Clients check results against this one, so it must leave no value out.
  output: [...SCALARS, OBJECT, { type: "array" }],
} satisfies Record<string, JsonSchema[]>;

/**
 * The JSON Schema that clients see, in the subset that all of them accept: an object with
 * `properties`, no references, `items` on every array, and one type for every value or branch.
 */
export function toJsonSchema(schema: z.ZodType, io: "input" | "output"): JsonSchema {
  const {
    $schema: _dialect,
    $defs = {},
    ...root
  } = z.toJSONSchema(schema, { io, cycles: "throw" });

  function portable(given: z.core.JSONSchema._JSONSchema = {}): JsonSchema {
    const { $ref, id: _id, ...node } = typeof given === "boolean" ? ({} as JsonSchema) : given;
    if ($ref) return portable({ ...$defs[$ref.slice("#/$defs/".length)], ...node });
    if (node.minimum === Number.MIN_SAFE_INTEGER) delete node.minimum;
    if (node.maximum === Number.MAX_SAFE_INTEGER) delete node.maximum;

    if (node.properties) {
      const fields = Object.entries(node.properties).map(([key, field]) => [key, portable(field)]);
      node.properties = Object.fromEntries(fields) as Record<string, JsonSchema>;
    }
    if (typeof node.additionalProperties === "object") {
      const open = Object.keys(node.additionalProperties).length === 0;
      node.additionalProperties = open || portable(node.additionalProperties);
    }
    for (const list of ["anyOf", "oneOf", "allOf", "prefixItems"] as const) {
      if (node[list]) node[list] = node[list].map((branch) => portable(branch));
    }
    if (node.type === "array") node.items = portable(node.items as JsonSchema | boolean);

    const { type, ...rest } = node as JsonSchema & { type?: unknown };
    if (typeof type === "string" || rest.anyOf || rest.oneOf || rest.allOf) return node;
    const types: unknown =
      type ?? rest.enum?.map((value) => (value === null ? "null" : typeof value));
    if (!Array.isArray(types)) return { ...rest, anyOf: ANYTHING[io] };
    return { ...rest, anyOf: [...new Set(types)].map((each) => ({ type: each })) };
  }

  const json = portable(root);
  if (json.type !== "object" || json.anyOf || json.oneOf || json.allOf) {
    throw new Error(`its ${io} must be one z.object(). Enforce a choice between fields in code`);
  }
  return { ...json, properties: json.properties ?? {} };
}

/**
 * Gives the SDK a schema to list and nothing to check. Validation is ours, so that invalid calls
 * are rate-limited and logged too, and nothing is converted or parsed twice.
 */
export function listOnly(json: JsonSchema): StandardSchemaWithJSON<Record<string, unknown>> {
  return {
    "~standard": {
      version: 1,
      vendor: "listed",
      validate: (value) => ({ value: value as Record<string, unknown> }),
      jsonSchema: { input: () => json, output: () => json },
    },
  };
}
