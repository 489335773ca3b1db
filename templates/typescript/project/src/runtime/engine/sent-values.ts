// Arguments as clients really send them, before any schema checks them.
import { isObject } from "../store/json.js";
import type { JsonSchema } from "./catalogue/json-schema.js";
import { tooComplex } from "./limits.js";
import { Refusal } from "./refusal.js";
import type { Settings } from "./settings.js";

type Arguments = Record<string, unknown>;

/** The SDK silently drops a key "__proto__". This key marks it, so that the call can be refused. */
export const RENAMED_PROTO = "__proto__ (renamed)";

/** From here up, JSON writes a number with an exponent, as for a measurement and not for an id. */
const EXPONENT_FROM = 1e21;
const EXACT_DIGITS = 15;
/** Every request is searched for this, and V8 finds it eight times faster than it does /\d{22}/. */
const LONG_DIGITS = new RegExp("\\d".repeat(22));

/**
 * Parses JSON, but marks as Infinity a whole number that is written out with over 21 digits. Once
 * rounded it could not be told from one such as 1e21, which was sent exactly.
 */
export function parseJson(text: string): unknown {
  if (!LONG_DIGITS.test(text)) return JSON.parse(text);
  const stringOrNumber = /"[^"\\]*(?:\\.[^"\\]*)*(?:"|\\?$)|[\d.eE+-]+/gs;
  return JSON.parse(
    text.replace(stringOrNumber, (token) => (/^-?\d{22,}$/.test(token) ? "1e999" : token)),
  );
}

/**
 * Some clients send every argument as text. Where the schema allows no string, text that is the
 * JSON of a number, boolean, array or object becomes that value. Nothing else is guessed.
 */
export function fromText(args: Arguments, schema: JsonSchema, settings: Settings): Arguments {
  let converted = false;

  function convert(value: unknown, expected: JsonSchema = {}, path: string[] = []): unknown {
    if (typeof value === "number" && mayBeRounded(value)) throw roundedNumber(path);
    if (typeof value === "string") {
      const parsed = allowsText(expected) ? undefined : parseValue(value, settings);
      if (parsed === undefined) return value;
      converted = true;
      return typeof parsed === "number" ? parsed : convert(parsed, expected, path);
    }
    if (Array.isArray(value)) {
      const { items, prefixItems } = branchFor(value, expected);
      return value.map((item, index) =>
        convert(item, (prefixItems?.[index] ?? items) as JsonSchema, [...path, String(index)]),
      );
    }
    if (!isObject(value)) return value;
    const { properties = {}, additionalProperties } = branchFor(value, expected);
    const others = typeof additionalProperties === "object" ? additionalProperties : undefined;
    const copy: Arguments = {};
    for (const [key, field] of Object.entries(value)) {
      if (key === "__proto__" || key === RENAMED_PROTO) throw protoKey();
      const declared = Object.hasOwn(properties, key) ? properties[key] : others;
      copy[key] = convert(field, declared as JsonSchema, [...path, key]);
    }
    return copy;
  }

  const result = convert(args, schema) as Arguments;
  // As text, all of it passed the message's limits as a few strings.
  if (converted) refuseComplex(result, settings);
  return result;
}

function refuseComplex(value: unknown, settings: Settings): void {
  const problem = tooComplex(value, settings);
  if (problem) throw new Refusal("invalid", problem);
}

function allowsText(schema: JsonSchema): boolean {
  return schema.anyOf?.some(allowsText) ?? (schema.type === undefined || schema.type === "string");
}

export function allowsNull(schema: JsonSchema): boolean {
  return schema.anyOf?.some(allowsNull) ?? schema.type === "null";
}

/** The one branch of a schema that `value`, an array or an object, can be meant for. */
function branchFor(value: object, schema: JsonSchema): JsonSchema {
  const wanted = Array.isArray(value) ? "array" : "object";
  let fitting = branchesOf(schema).filter(({ type }) => type === wanted);
  if (fitting.length > 1 && isObject(value)) {
    fitting = fitting.filter((branch) => mayBeFor(value, branch));
  }
  return fitting.length === 1 ? fitting[0]! : {};
}

function branchesOf(schema: JsonSchema): JsonSchema[] {
  return schema.anyOf?.flatMap(branchesOf) ?? [schema];
}

/** A branch is ruled out by a required field that is missing, or by another tag, such as a `kind`. */
function mayBeFor(value: Arguments, { properties = {}, required = [] }: JsonSchema): boolean {
  return required.every((key) => {
    if (!Object.hasOwn(value, key)) return false;
    const field = (properties[key] ?? {}) as JsonSchema;
    const tags = "const" in field ? [field.const] : field.enum;
    return tags?.some((tag) => tag === value[key] || String(tag) === value[key]) ?? true;
  });
}

/** Undefined if the text is no JSON, is a JSON string, or is a number that cannot be held exactly. */
function parseValue(text: string, settings: Settings): unknown {
  let value: unknown;
  try {
    value = parseJson(text);
  } catch {
    return undefined;
  }
  refuseComplex(value, settings);
  if (typeof value !== "number" || !mayBeRounded(value)) {
    return typeof value === "string" ? undefined : value;
  }
  return Number.isFinite(value) && String(BigInt(value)) === text.trim() ? value : undefined;
}

/** Past 2^53, parsing gives neighbouring whole numbers one value, and so one id becomes another. */
function mayBeRounded(value: number): boolean {
  const size = Math.abs(value);
  if (size <= Number.MAX_SAFE_INTEGER) return false;
  return (
    size < EXPONENT_FROM || size === Infinity || Number(size.toPrecision(EXACT_DIGITS)) !== size
  );
}

function roundedNumber(path: string[]): Refusal {
  const message = `${path.join(".")} is a number beyond 2^53, which JSON does not carry exactly. Send it as a string. Nothing was done.`;
  return new Refusal("invalid", message);
}

function protoKey(): Refusal {
  return new Refusal("invalid", '"__proto__" cannot be a key in the arguments. Nothing was done.');
}
