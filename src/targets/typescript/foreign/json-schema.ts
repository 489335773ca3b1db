import { literal } from "../../../core/render.js";
import type { Field, Shape } from "../../../core/tool-spec.js";
import { propertyKey } from "../zod.js";

// For projects whose zod cannot give JSON Schema. These cover the shapes that --input can describe.

function schemaOf(shape: Shape): object {
  const { description } = shape;
  if (shape.type === "array") return { type: "array", items: schemaOf(shape.items), description };
  if (shape.type !== "enum") return { ...shape };
  return { type: typeof shape.values[0], enum: shape.values, description };
}

function typeOf(shape: Shape): string {
  if (shape.type === "array") return `(${typeOf(shape.items)})[]`;
  if (shape.type === "enum") return shape.values.map(literal).join(" | ");
  return shape.type === "integer" ? "number" : shape.type;
}

export const jsonSchemaSource = (fields: Field[]): string =>
  literal({
    type: "object",
    properties: Object.fromEntries(fields.map(({ name, shape }) => [name, schemaOf(shape)])),
    required: fields.filter((field) => !field.optional).map((field) => field.name),
    additionalProperties: false,
  });

export function typeSource(fields: Field[]): string {
  const members = fields.map(
    ({ name, shape, optional }) => `${propertyKey(name)}${optional ? "?" : ""}: ${typeOf(shape)};`,
  );
  return members.length > 0 ? `{\n${members.join("\n")}}` : "Record<string, never>";
}
