// Files in a request's body. Each arrives in the call itself: a path would let a caller read the
// server's own files.
import type { Field, ObjectShape, Shape } from "../core/tool-spec.js";
import type { Input } from "./inputs.js";
import { ANY, union } from "./unions.js";

export const TEXT_TYPE = /^text\/|[/+](xml|yaml|graphql|jsonl|x-ndjson|json-seq|sql)\b/i;

const optionalText = (name: string, description?: string): Field => ({
  name,
  shape: { type: "string", description },
  optional: true,
});

/** With several `mediaTypes`, the caller has to say which one the file is. */
export function fileShape(mediaTypes: string[] = []): ObjectShape {
  const isChoice = mediaTypes.length > 1 && !mediaTypes.join().includes("*");
  const mediaType: Field = isChoice
    ? { name: "media_type", shape: { type: "enum", values: mediaTypes }, optional: false }
    : optionalText("media_type", `Such as ${mediaTypes.join(", ") || "image/png"}`);
  return {
    type: "object",
    example: {
      text: "example",
      filename: "example.txt",
      ...(isChoice && { media_type: mediaTypes[0] }),
    },
    fields: [
      optionalText("text", "The content of a text file"),
      optionalText("base64", "The content of any other file, in base64"),
      optionalText("filename"),
      mediaType,
    ],
  };
}

const ANY_VALUE: Shape[] = [
  { type: "string" },
  { type: "number" },
  { type: "boolean" },
  { type: "object", fields: [], rest: ANY },
  { type: "array", items: ANY },
];

/** The shapes at the ends of a shape's lists and unions. */
function leavesOf(shape: Shape): Shape[] {
  if (shape.type === "array") return leavesOf(shape.items);
  return shape.type === "union" ? shape.options.flatMap(leavesOf) : [shape];
}

const isBinary = (shape: Shape): boolean => shape.type === "string" && shape.binary === true;

/** Makes a multipart field a file, or a list of files, if its schema or its `mediaTypes` say so. */
export function asFile(input: Input, mediaTypes: string[] = []): Input {
  const onlyFiles =
    mediaTypes.length > 0 && !mediaTypes.some((type) => TEXT_TYPE.test(type) || /json/i.test(type));
  const isFile = (leaf: Shape): boolean =>
    isBinary(leaf) ||
    (onlyFiles && (leaf.type === "any" || (leaf.type === "string" && !leaf.encoded)));
  // A schema with no type is how OpenAPI 3.1 describes a file, and how others say "anything".
  const mayBeFile = (leaf: Shape): boolean => leaf.type === "any" && !input.style;
  const leaves = leavesOf(input.shape);
  if (!leaves.some((leaf) => isFile(leaf) || mayBeFile(leaf))) return input;

  function withFiles(shape: Shape): Shape {
    if (shape.type === "array")
      return { ...shape, items: withFiles(shape.items), default: undefined };
    const description = shape.description?.replace(/ ?Format: binary\./, "") || undefined;
    const about = { description, nullable: shape.nullable };
    if (shape.type === "union") return { ...union(shape.options.map(withFiles)), ...about };
    if (isFile(shape)) return { ...fileShape(mediaTypes), ...about };
    return mayBeFile(shape) ? { ...union([fileShape(mediaTypes), ...ANY_VALUE]), ...about } : shape;
  }
  const [only, second] = mediaTypes;
  const mediaType = second || only?.includes("*") ? undefined : only;
  const file = { mediaType, orValue: !leaves.every(isFile) };
  return { ...input, shape: withFiles(input.shape), style: undefined, partType: undefined, file };
}

/** A choice of multipart forms as one form, if they have files: those need arguments of their own. */
export function withFilesExposed(shape: Shape): Shape {
  if (shape.type !== "union") return shape;
  const forms = shape.options.filter((option) => option.type === "object");
  const all = forms.flatMap((form) => form.fields);
  return all.some((field) => leavesOf(field.shape).some(isBinary)) ? asOneForm(forms) : shape;
}

export function asOneForm(forms: ObjectShape[]): ObjectShape {
  const all = forms.flatMap((form) => form.fields);
  const fields = [...new Set(all.map(({ name }) => name))].map((name): Field => {
    const versions = all.filter((field) => field.name === name);
    const optional = versions.length < forms.length || versions.some((field) => field.optional);
    return { name, shape: union(versions.map((field) => field.shape)), optional };
  });
  return { type: "object", fields, rest: forms.some((form) => form.rest) ? ANY : undefined };
}
