import { asList, type JsonObject } from "../core/json.js";
import type { Shape } from "../core/tool-spec.js";
import { numeral, text } from "./json.js";
import { isEnforceable, textsFor } from "./patterns.js";

type NumberShape = Extract<Shape, { type: "number" | "integer" }>;
type StringShape = Extract<Shape, { type: "string" }>;

/** No sample is made longer than this, so no larger minimum is carried over. */
const MAX_MINIMUM = 1000;
/** The values in one sample. */
const MAX_SAMPLE_SIZE = 10_000;

const FORMAT_SAMPLES = new Map([
  ["date", "2030-01-31"],
  ["date-time", "2030-01-31T12:00:00Z"],
  ["time", "12:00:00Z"],
  ["duration", "P1D"],
  ["email", "user@example.com"],
  ["hostname", "example.com"],
  ["ipv4", "192.0.2.1"],
  ["ipv6", "2001:db8::1"],
  ["uri", "https://example.com/"],
  ["url", "https://example.com/"],
  ["uuid", "00000000-0000-4000-8000-000000000000"],
  ["byte", "ZXhhbXBsZQ=="],
]);

/** Whether reading the document may have changed the number's last digits. */
export const isRounded = (value: unknown): boolean =>
  typeof value === "number" && Math.abs(value) > Number.MAX_SAFE_INTEGER;

/** Bounds such as int64's cannot be written exactly, and say nothing. */
function bound(written: unknown): number | undefined {
  const value = numeral(written);
  return typeof value === "number" && Math.abs(value) <= Number.MAX_SAFE_INTEGER
    ? value
    : undefined;
}

export function size(written: unknown, largest = Number.MAX_SAFE_INTEGER): number | undefined {
  const value = numeral(written);
  return Number.isInteger(value) && Number(value) >= 0 && Number(value) <= largest
    ? Number(value)
    : undefined;
}

const minimumSize = (value: unknown): number | undefined => size(value, MAX_MINIMUM) || undefined;

/** A list's minimum, unless a sample of it would be huge: those of nested lists multiply. */
export function minimumItems(value: unknown, items: Shape): number | undefined {
  const minimum = minimumSize(value);
  return minimum && minimum * sampleSize(items) <= MAX_SAMPLE_SIZE ? minimum : undefined;
}

function sampleSize(shape: Shape): number {
  if (shape.type === "array") return (shape.minItems ?? 1) * sampleSize(shape.items);
  if (shape.type === "union") return sampleSize(shape.options[0]!);
  if (shape.type !== "object") return 1;
  return shape.fields.reduce(
    (sum, field) => sum + (field.optional ? 0 : sampleSize(field.shape)),
    1,
  );
}

export function numberShape(schema: JsonObject, type: "number" | "integer"): Shape {
  const { minimum, maximum, exclusiveMinimum, exclusiveMaximum } = schema;
  const is64Bit = /^(u?int64|long)$/i.test(text(schema.format) ?? "");
  // Before OpenAPI 3.1, the exclusive keywords are flags on the plain ones.
  const shape: NumberShape = {
    type: is64Bit ? "integer" : type,
    minimum: exclusiveMinimum === true ? undefined : bound(minimum),
    maximum: exclusiveMaximum === true ? undefined : bound(maximum),
    exclusiveMinimum: bound(exclusiveMinimum === true ? minimum : exclusiveMinimum),
    exclusiveMaximum: bound(exclusiveMaximum === true ? maximum : exclusiveMaximum),
  };
  if (shape.type === "number" || (shape.maximum ?? shape.exclusiveMaximum) !== undefined) {
    return shape;
  }
  const named = [minimum, maximum, exclusiveMaximum, schema.example, schema.const, schema.enum];
  if (is64Bit || named.flat().map(numeral).some(isRounded)) return { ...shape, wide: "listed" };
  // With a default it is a count or a page, and with a format it is narrower.
  return (schema.default ?? schema.format) === undefined ? { ...shape, wide: "unlisted" } : shape;
}

/** The type that a schema without one implies. */
export function impliedType(schema: JsonObject): string | undefined {
  const format = text(schema.format) ?? "";
  const has = (...keys: string[]): boolean => keys.some((key) => schema[key] !== undefined);
  if (/^(u?int(8|16|32|64)?|integer|long)$/i.test(format)) return "integer";
  if (/^(float|double|decimal)$/i.test(format)) return "number";
  if (has("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum")) return "number";
  if (FORMAT_SAMPLES.has(format) || format === "binary") return "string";
  const textual = has("pattern", "minLength", "maxLength", "contentEncoding", "contentMediaType");
  return textual ? "string" : undefined;
}

/** Formats go into the description, because some clients refuse those they do not know. */
export function stringShape(schema: JsonObject): Shape {
  const format = text(schema.format);
  const pattern = text(schema.pattern);
  const encoding = text(schema.contentEncoding);
  const binary =
    [schema.format, encoding].includes("binary") ||
    schema.type === "file" ||
    (schema.contentMediaType !== undefined && !encoding);
  const encoded = !binary && (encoding !== undefined || format === "byte" || format === "base64");
  const shape: StringShape = {
    type: "string",
    ...(binary && { binary }),
    ...(encoded && { encoded }),
    minLength: minimumSize(schema.minLength),
    maxLength: size(schema.maxLength),
    example: FORMAT_SAMPLES.get(format ?? ""),
  };
  if (!fits(shape, shape.example)) shape.example = undefined;
  // A pattern for which no text can be found is more likely wrong than strict: it is only told.
  const examples = [shape.example, schema.example, ...asList(schema.examples)];
  const example =
    pattern &&
    isEnforceable(pattern) &&
    [...examples, ...textsFor(pattern, shape.minLength)].find(
      (each) => each !== "" && fits({ ...shape, pattern }, each),
    );
  if (example) Object.assign(shape, { pattern, example });
  const hints = [
    format && `Format: ${format}.`,
    encoded && encoding && `Encoding: ${encoding}.`,
    pattern && !example && `Pattern: ${pattern}`,
  ];
  return { ...shape, description: hints.filter(Boolean).join(" ") };
}

/** Whether a default or an example is of the shape. Real documents have many that are not. */
export function fits(shape: Shape, value: unknown): boolean {
  switch (shape.type) {
    case "string":
      return (
        typeof value === "string" &&
        value.length >= (shape.minLength ?? 0) &&
        value.length <= (shape.maxLength ?? Infinity) &&
        (shape.pattern === undefined || new RegExp(shape.pattern).test(value))
      );
    case "number":
    case "integer":
      return (
        typeof value === "number" &&
        bound(value) !== undefined &&
        (shape.type === "number" || Number.isInteger(value)) &&
        value >= (shape.minimum ?? value) &&
        value <= (shape.maximum ?? value) &&
        value > (shape.exclusiveMinimum ?? -Infinity) &&
        value < (shape.exclusiveMaximum ?? Infinity)
      );
    case "boolean":
      return typeof value === "boolean";
    case "enum":
      return shape.values.some((each) => each === value);
    case "array":
      return (
        Array.isArray(value) &&
        value.length >= (shape.minItems ?? 0) &&
        value.length <= (shape.maxItems ?? Infinity) &&
        value.every((item) => fits(shape.items, item))
      );
    case "union":
      return shape.options.some((option) => fits(option, value));
    default:
      return false;
  }
}
