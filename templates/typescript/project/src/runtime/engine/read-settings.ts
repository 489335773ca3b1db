// Turns settings, which arrive as text, into the values that their schemas describe.
import { z } from "zod";
import { StartupError } from "../api/errors.js";

type Parsed<Schemas> = { [Index in keyof Schemas]: z.output<Schemas[Index]> };

/** What a schema takes, under its optional() and default(): "boolean", "array" and so on. */
export function kindOf(schema: z.core.$ZodType): string {
  const { type, innerType } = schema._zod.def as { type: string; innerType?: z.core.$ZodType };
  return innerType ? kindOf(innerType) : type;
}

export function commaSeparated(text: string): string[] {
  return text.split(",").flatMap((item) => item.trim() || []);
}

/** A list is written with commas, or as JSON if an item has one. */
function listFrom(text: string): unknown {
  if (!text.trimStart().startsWith("[")) return commaSeparated(text);
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}

/** Left as text, "false" would be refused by z.boolean(), and read as true by z.coerce.boolean(). */
export function settingFromText(field: z.core.$ZodType, text: string): unknown {
  const kind = kindOf(field);
  if (kind === "boolean") return z.stringbool().safeParse(text).data ?? text;
  return kind === "array" ? listFrom(text) : text;
}

export function fieldsOf(schema: z.ZodType): Record<string, z.ZodType> {
  return schema instanceof z.ZodObject ? schema.shape : {};
}

function withTypes(schema: z.ZodType, values: Record<string, unknown>): Record<string, unknown> {
  const result = { ...values };
  for (const [name, field] of Object.entries(fieldsOf(schema))) {
    const value = values[name];
    if (typeof value === "string") result[name] = settingFromText(field, value);
  }
  return result;
}

/** A host whose settings come from elsewhere puts its own words before `problems`. */
export class WrongSettings extends StartupError {
  constructor(
    places: string,
    readonly problems: string,
  ) {
    super(`Correct these settings, in ${places}:${problems}`);
  }
}

/** Reports every wrong setting at once, by name and never with its value, which may be secret. */
export function readSettings<const Schemas extends z.ZodType[]>(
  schemas: Schemas,
  env: Record<string, string | undefined>,
  defaults: Record<string, string> = {},
  otherWayToGive?: (name: string) => string | undefined,
): Parsed<Schemas> {
  const given = Object.entries(env).filter(([, value]) => value);
  const values: Record<string, unknown> = { ...defaults, ...Object.fromEntries(given) };
  const results = schemas.map((schema) => schema.safeParse(withTypes(schema, values)));
  const problems = results
    .flatMap((result) => result.error?.issues ?? [])
    .map(({ path, message, code }) => {
      const name = String(path[0] ?? "Settings");
      const missing = code !== "custom" && values[name] === undefined;
      if (!missing) return `\n  ${name}: ${message}`;
      const otherWay = otherWayToGive?.(name);
      return `\n  ${name}: is not set${otherWay ? `. Set that variable, or ${otherWay}` : ""}`;
    });
  if (problems.length === 0) return results.map((result) => result.data) as Parsed<Schemas>;
  const places = `${otherWayToGive ? "the arguments, " : ""}.env or the environment`;
  throw new WrongSettings(places, problems.join(""));
}
