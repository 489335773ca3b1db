import type { z } from "zod";
import { Refusal } from "../errors.js";
import type { JsonSchema } from "../json-schema.js";
import { tooBig } from "../limits.js";
import type { Settings } from "../settings.js";

const MAX_ISSUES = 10;

/**
 * Some clients send every argument as text. Where the schema allows no string, text that is the
 * JSON of a number, boolean, array or object becomes that value. Nothing else is guessed.
 */
export function fromText(args: unknown, schema: JsonSchema, settings: Settings): unknown {
  const converted = convert(args, schema);
  // As text, all of it passed the message's limits as a few strings.
  const problem = tooBig(converted, settings);
  if (problem) throw new Refusal("invalid", problem);
  return converted;
}

function convert(value: unknown, schema: JsonSchema): unknown {
  const branches = schema.anyOf ?? schema.oneOf ?? [schema];
  if (typeof value === "string") {
    if (branches.some(({ type }) => type === undefined || type === "string")) return value;
    const parsed = parseExactly(value);
    return parsed === undefined ? value : convert(parsed, schema);
  }
  if (typeof value !== "object" || value === null) return value;

  const fitting = branches.filter(
    ({ type }) => type === (Array.isArray(value) ? "array" : "object"),
  );
  if (fitting.length !== 1) return value;
  const { items, prefixItems, properties = {} } = fitting[0]!;
  if (Array.isArray(value)) {
    const schemaAt = (index: number): JsonSchema => (prefixItems?.[index] ?? items) as JsonSchema;
    return value.map((item, index) => convert(item, schemaAt(index)));
  }
  const copy: Record<string, unknown> = { ...value };
  for (const key of Object.keys(copy)) {
    if (!Object.hasOwn(properties, key)) continue;
    copy[key] = convert(copy[key], properties[key] as JsonSchema);
  }
  return copy;
}

function parseExactly(text: string): unknown {
  try {
    const value: unknown = JSON.parse(text);
    // A long id would be rounded to another one.
    const rounded = typeof value === "number" && Math.abs(value) > Number.MAX_SAFE_INTEGER;
    return rounded || typeof value === "string" ? undefined : value;
  } catch {
    return undefined;
  }
}

export async function parseArguments<Schema extends z.ZodType>(
  schema: Schema,
  args: unknown,
): Promise<z.output<Schema>> {
  const parsed = await schema.safeParseAsync(args);
  if (parsed.success) return parsed.data;
  const { issues } = parsed.error;
  const lines = issues
    .slice(0, MAX_ISSUES)
    .map(({ path, message }) => `\n- ${path.map(String).join(".") || "arguments"}: ${message}`);
  if (issues.length > MAX_ISSUES) lines.push(`\n- and ${issues.length - MAX_ISSUES} more`);
  throw new Refusal("invalid", `Correct these arguments and call again:${lines.join("")}`);
}
