import type { Style } from "../core/api-spec.js";
import type { Shape } from "../core/tool-spec.js";
import type { Document } from "./document.js";
import { type Input, mediaTypes, parameterInput, styleOf } from "./inputs.js";
import { type Json, object, Unimportable } from "./json.js";
import { withPortableKeys } from "./keys.js";
import { flatten } from "./merge.js";
import type { Operation } from "./operations.js";
import { prose } from "./prose.js";
import { toShape } from "./shapes.js";

export interface Body {
  mediaType: string;
  inputs: Input[];
  /** The one input is the whole body, not a field of it. */
  whole: boolean;
  /** The shape of a form's other fields, if it takes any. */
  others?: Shape;
  required: boolean;
}

export const JSON_TYPE = /^[^;]*[/+]json\s*(;|$)/i;
export const FORM_TYPE = /^(application\/x-www-form-urlencoded|multipart\/form-data)\s*(;|$)/i;
const URLENCODED = "application/x-www-form-urlencoded";
const MULTIPART = "multipart/form-data";
const TEXT_TYPE = /^text\/|[/+](xml|yaml|graphql|jsonl|x-ndjson|sql)\b/i;
const AS_JSON: Style = { style: "json", explode: false };

/** A file arrives in the call itself. A path would let a caller read the server's own files. */
const FILE: Shape = {
  type: "object",
  example: { text: "example", filename: "example.txt" },
  fields: [
    ["text", "The content of a text file"],
    ["base64", "The content of any other file, in base64"],
    ["filename"],
    ["media_type", "Such as image/png"],
  ].map(([name, description]) => ({
    name: name!,
    shape: { type: "string", description },
    optional: true,
  })),
};

export function bodyOf(
  document: Document,
  operation: Operation,
  parameters: Json[],
): Body | undefined {
  if (!document.swagger) {
    const { content, required, description } = document.resolve(operation.node.requestBody);
    return contentBody(document, object(content), required === true, description);
  }
  const consumes = mediaTypes(operation.node.consumes ?? document.root.consumes);
  const fields = parameters.filter((parameter) => parameter.in === "formData");
  if (fields.length > 0) return swaggerForm(document, fields, consumes);
  const body = parameters.find((parameter) => parameter.in === "body");
  if (!body) return undefined;
  const types = consumes.length > 0 ? consumes : ["application/json"];
  const content = Object.fromEntries(types.map((type) => [type, { schema: body.schema }]));
  return contentBody(document, content, body.required === true, body.description);
}

function swaggerForm(document: Document, fields: Json[], consumes: string[]): Body {
  const inputs = fields.map((field) =>
    asFile(document, parameterInput(document, field, "body"), field),
  );
  const multipart =
    inputs.some((input) => input.file) ||
    (consumes.includes(MULTIPART) && !consumes.includes(URLENCODED));
  return {
    mediaType: multipart ? MULTIPART : URLENCODED,
    inputs,
    whole: false,
    required: inputs.some((input) => !input.optional),
  };
}

function contentBody(
  document: Document,
  content: Json,
  required: boolean,
  description: unknown,
): Body | undefined {
  const types = Object.keys(content);
  const declared = [
    /^application\/json\b/i,
    JSON_TYPE,
    /^multipart\/form-data/i,
    FORM_TYPE,
    /^(?!multipart\/)/i,
    /^/,
  ]
    .map((wanted) => types.find((type) => wanted.test(type)))
    .find((type) => type !== undefined);
  if (declared === undefined) return undefined;
  const media = document.resolve(content[declared]);
  const schema = flatten(document, media.schema);
  const shape = toShape(document, media.schema, true);
  const structured = shape.type !== "string" && shape.type !== "any";

  let mediaType = declared.replace("*+json", "json");
  if (/^(\*|application)\/\*/.test(mediaType))
    mediaType = structured ? "application/json" : "application/octet-stream";
  const whole = (value: Shape, file = false): Body => {
    const about = prose([description, value.description], 1600) || "The request body";
    const input: Input = {
      name: "body",
      in: "body",
      shape: { ...value, description: about },
      optional: !required,
      file,
    };
    return { mediaType, inputs: [input], whole: true, required };
  };

  const isForm = FORM_TYPE.test(mediaType);
  if (!isForm && !JSON_TYPE.test(mediaType)) {
    if (/^multipart\//i.test(mediaType))
      throw new Unimportable(`${mediaType} bodies are not supported`);
    if (!TEXT_TYPE.test(mediaType)) return whole(FILE, true);
    mediaType = mediaType.replace("text/*", "text/plain");
    return whole({ type: "string", description: `The request body, as ${mediaType}.` });
  }
  if (shape.type !== "object") {
    if (!isForm || shape.type === "union") return whole(shape);
    return whole({ type: "object", fields: [], rest: { type: "any" } });
  }
  // As one argument, an open body cannot swallow a misspelt parameter. But a form's fields need
  // arguments of their own, for their files and styles.
  if (shape.rest && !(isForm && shape.fields.length > 0)) return whole(withPortableKeys(shape));

  const inputs = shape.fields.map((field): Input => {
    const input: Input = { ...field, in: "body" };
    if (!isForm) return input;
    const encoding = object(object(media.encoding)[field.name]);
    const styled = { ...input, style: fieldStyle(document, encoding, field.shape) };
    return /^multipart/i.test(mediaType)
      ? asFile(document, styled, object(schema.properties)[field.name])
      : styled;
  });
  return { mediaType, inputs, whole: false, others: shape.rest, required };
}

/** Without a style, a list repeats its field, and an object is sent as JSON. */
function fieldStyle(document: Document, encoding: Json, shape: Shape): Style | undefined {
  if (encoding.style === undefined && encoding.explode === undefined) {
    return JSON_TYPE.test(String(encoding.contentType)) ? AS_JSON : undefined;
  }
  const spread: Style | undefined =
    shape.type === "object" ? { style: "form", explode: true } : undefined;
  return styleOf(document, encoding, "body", shape) ?? spread;
}

/** Makes the input a file, or a list of files, if its schema says so. */
function asFile(document: Document, input: Input, node: unknown): Input {
  const isFile = (schema: Json) =>
    schema.type === "file" ||
    schema.format === "binary" ||
    (schema.contentMediaType !== undefined && !schema.contentEncoding);
  const schema = flatten(document, node);
  const many = schema.type === "array" && isFile(flatten(document, schema.items));
  if (!many && !isFile(schema)) return input;
  const shape: Shape = many ? { type: "array", items: FILE } : FILE;
  const description = prose([schema.description], 800) || undefined;
  return { ...input, shape: { ...shape, description }, style: undefined, file: true };
}
