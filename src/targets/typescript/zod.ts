import type { ApiTool } from "../../core/api-spec.js";
import { literal } from "../../core/render.js";
import type { Field, ObjectShape, SecretField, SecretValue, Shape } from "../../core/tool-spec.js";
import { identifier } from "./identifiers.js";

/** Collects the functions of runtime/upstream that the source calls. Only imported shapes need any. */
type Helpers = Set<string>;
type NumberShape = Extract<Shape, { type: "number" | "integer" }>;

/** An object literal's key. Written plainly, `__proto__` would set the prototype. */
export function propertyKey(name: string): string {
  if (name === "__proto__") return `[${literal(name)}]`;
  return /^[A-Za-z_$][\w$]*$/.test(name) ? name : literal(name);
}

const call = (method: string, value: unknown): string =>
  value === undefined ? "" : `.${method}(${literal(value)})`;

function baseSource(shape: Shape, helpers: Helpers): string {
  switch (shape.type) {
    case "string":
      return [
        "z.string()",
        call("min", shape.minLength),
        call("max", shape.maxLength),
        shape.pattern === undefined ? "" : `.regex(new RegExp(${literal(shape.pattern)}))`,
      ].join("");
    case "number":
    case "integer":
      if (shape.wide) return wideSource(shape, helpers);
      return [
        shape.type === "integer" ? "z.number().int()" : "z.number()",
        call("min", shape.minimum),
        call("max", shape.maximum),
        call("gt", shape.exclusiveMinimum),
        call("lt", shape.exclusiveMaximum),
      ].join("");
    case "boolean":
      return "z.boolean()";
    case "enum":
      return shape.values.every((value) => typeof value === "string")
        ? `z.enum(${literal(shape.values)})`
        : union(shape.values.map((value) => `z.literal(${literal(value)})`));
    case "array":
      return `z.array(${zodSource(shape.items, helpers)})${call("min", shape.minItems)}${call("max", shape.maxItems)}`;
    case "object":
      return objectSource(shape, helpers);
    case "union":
      return union(shape.options.map((option) => zodSource(option, helpers)));
    case "any":
      return "z.unknown()";
  }
}

const union = (options: string[]): string =>
  options.length === 1 ? options[0]! : `z.union([${options.join(", ")}])`;

/** Unformatted zod source for a shape. What `add-tool --input` can describe also works in zod 3. */
function zodSource(shape: Shape, helpers: Helpers, optional = false): string {
  return [
    baseSource(shape, helpers),
    shape.nullable ? ".nullable()" : "",
    optional ? ".optional()" : call("default", shape.default),
    // Listed but not filled in: sent with a partial update, a default would overwrite data.
    call("meta", optional && shape.default !== undefined ? { default: shape.default } : undefined),
    call("describe", shape.description || undefined),
  ].join("");
}

/** An integer with an upper bound is never wide. */
function wideSource({ wide, minimum, exclusiveMinimum }: NumberShape, helpers: Helpers): string {
  const helper = wide === "listed" ? "int64" : "anyInteger";
  helpers.add(helper);
  const min = Math.max(
    Math.ceil(minimum ?? -Infinity),
    Math.floor(exclusiveMinimum ?? -Infinity) + 1,
  );
  return `${helper}(${isFinite(min) ? `{ min: ${min} }` : ""})`;
}

function objectSource(shape: ObjectShape, helpers: Helpers, more: string[] = []): string {
  const { fields, rest, unlisted, inUnion, secrets } = shape;
  const lines = fields.map(
    ({ name, shape, optional }) =>
      `${propertyKey(name)}: ${zodSource(shape, helpers, optional)},\n`,
  );
  lines.push(...more);
  const maker =
    rest || !(unlisted || inUnion) ? "object" : unlisted ? "looseObject" : "strictObject";
  let source = `z.${maker}({${lines.length > 1 ? "\n" : ""}${lines.join("")}})`;
  if (rest) source += `.catchall(${zodSource(rest, helpers)})`;
  if (unlisted) {
    helpers.add("onlyKeys");
    source = `onlyKeys(${source}, ${literal(unlisted)})`;
  }
  if (secrets) source += `.transform((given) => ({ ${secretFields(secrets, helpers)}, ...given }))`;
  return source;
}

const secretFields = (fields: SecretField[], helpers: Helpers): string =>
  fields
    .map(({ name, value }) => `${propertyKey(name)}: ${secretSource(value, helpers)}`)
    .join(", ");

export function secretSource(secret: SecretValue, helpers: Helpers): string {
  if ("fields" in secret) return `{ ${secretFields(secret.fields, helpers)} }`;
  helpers.add("fromCredential");
  const options = secret.optional ? ", { optional: true }" : "";
  return `fromCredential(${literal(identifier(secret.credential))}${options})`;
}

export const zodObject = (fields: Field[]): string =>
  objectSource({ type: "object", fields }, new Set());

export function zodInput({ spec, request }: ApiTool, helpers: Helpers): string {
  if (request.picksFields) helpers.add("responseFields");
  const more = request.picksFields ? ["response_fields: responseFields,\n"] : [];
  return objectSource({ type: "object", fields: spec.input, rest: spec.otherInput }, helpers, more);
}

function sampleNumber(shape: NumberShape): number {
  const { minimum = -Infinity, maximum = Infinity } = shape;
  const { exclusiveMinimum = -Infinity, exclusiveMaximum = Infinity } = shape;
  const low = Math.max(minimum, exclusiveMinimum);
  const high = Math.min(maximum, exclusiveMaximum);
  const fits = (n: number) =>
    isFinite(n) && n >= minimum && n <= maximum && n > exclusiveMinimum && n < exclusiveMaximum;
  const whole = [1, Math.ceil(low), Math.floor(low) + 1, Math.floor(high), Math.ceil(high) - 1];
  return whole.find(fits) ?? (low + high) / 2;
}

/** A value that the shape accepts, unless it has a `pattern` and no default. */
export function sampleValue(shape: Shape): unknown {
  if (shape.example !== undefined) return shape.example;
  if (shape.default !== undefined) return shape.default;
  switch (shape.type) {
    case "string":
      return "example".padEnd(shape.minLength ?? 0, "x").slice(0, shape.maxLength);
    case "number":
    case "integer":
      return sampleNumber(shape);
    case "boolean":
      return true;
    case "enum":
      return shape.values[0];
    case "array":
      return Array(Math.min(shape.minItems || 1, shape.maxItems ?? Infinity)).fill(
        sampleValue(shape.items),
      );
    case "object":
      return sampleObject(shape.fields);
    case "union":
      return sampleValue(shape.options[0]!);
    case "any":
      return "example";
  }
}

/** Sample values for the required fields. */
export const sampleObject = (fields: Field[]): Record<string, unknown> =>
  Object.fromEntries(
    fields.filter((field) => !field.optional).map(({ name, shape }) => [name, sampleValue(shape)]),
  );
