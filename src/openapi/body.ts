import type { FileSpec, Style } from "../core/api-spec.js";
import { asList, asObject, type JsonObject } from "../core/json.js";
import type { Field, Shape } from "../core/tool-spec.js";
import type { Document } from "./document.js";
import { asFile, asOneForm, fileShape, TEXT_TYPE, withFilesExposed } from "./files.js";
import { readable } from "./html.js";
import { type Input, mediaTypes, parameterInput, styleOf } from "./inputs.js";
import { shown, text, Unimportable } from "./json.js";
import { withPortableKeys } from "./keys.js";
import type { Operation } from "./operations.js";
import { prose } from "./prose.js";
import { toShape } from "./shapes.js";
import { union } from "./unions.js";

export interface Body {
  mediaType: string;
  /** Of a multipart body: the JSON type that it is sent in while it holds no file. */
  withoutFiles?: string;
  /** Of such a body: the part that holds its JSON beside a file. */
  jsonPart?: string;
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
const AS_JSON: Style = { style: "json", explode: false };

/** The media types that a body is sent in, best first. */
const PREFERRED = [
  /^application\/json\s*(;|$)/i,
  // ASP.NET offers JSON Patch first for every body, whatever it holds.
  /^(?![^;]*json-patch)[^;]*[/+]json\s*(;|$)/i,
  JSON_TYPE,
  /^multipart\/form-data/i,
  FORM_TYPE,
  /^(?!multipart\/)/i,
  /^/,
];

export function bodyOf(
  document: Document,
  operation: Operation,
  parameters: JsonObject[],
): Body | undefined {
  if (!document.swagger) {
    const { content, required, description } = document.resolve(operation.node.requestBody);
    const bodyIn = (offered: JsonObject) =>
      contentBody(document, offered, required === true, description);
    const body = withUploads(bodyIn(asObject(content)), asObject(content), bodyIn);
    return body?.withoutFiles && isDiscord(document) ? { ...body, jsonPart: "payload_json" } : body;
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

/** Discord takes lists and objects beside a file in `payload_json`, which its description omits. */
function isDiscord({ root }: Document): boolean {
  const url = text(asObject(asList(root.servers)[0]).url) ?? "";
  return /^https:\/\/(\w+\.)?discord(app)?\.com(\/|$)/i.test(url);
}

/** Where JSON is offered beside a multipart form with files, one tool sends either. */
function withUploads(
  json: Body | undefined,
  content: JsonObject,
  bodyIn: (offered: JsonObject) => Body | undefined,
): Body | undefined {
  const type = Object.keys(content).find((each) => each.toLowerCase().startsWith(MULTIPART));
  if (!json || !JSON_TYPE.test(json.mediaType) || !type) return json;
  let form: Body;
  try {
    form = bodyIn({ [type]: content[type] })!;
  } catch (error) {
    if (error instanceof Unimportable) return json;
    throw error;
  }
  const inJson = fieldsOf(json);
  // A field with no type may be a file, but beside its JSON twin it is just any value.
  const isUpload = ({ file, name }: Input): boolean =>
    file !== undefined && inJson?.find((each) => each.name === name)?.shape.type !== "any";
  if (!form.inputs.some(isUpload)) return json;
  if (!inJson) return form;

  const inputs = form.inputs.map((input): Input => {
    const twin = inJson.find(({ name }) => name === input.name);
    if (!twin) return { ...input, optional: true };
    const optional = input.optional || twin.optional;
    if (!isUpload(input)) return { ...input, shape: twin.shape, optional, file: undefined };
    const file = { ...input.file, orValue: true };
    return { ...input, shape: union([input.shape, twin.shape]), optional, file };
  });
  const onlyInJson = inJson
    .filter(({ name }) => !inputs.some((input) => input.name === name))
    .map((field): Input => ({ ...field, in: "body", optional: true }));
  return { ...form, withoutFiles: json.mediaType, inputs: [...inputs, ...onlyInJson] };
}

/** Undefined if the body is no object. */
function fieldsOf({ whole, inputs }: Body): Field[] | undefined {
  if (!whole) return inputs;
  const { shape } = inputs[0]!;
  const options = shape.type === "union" ? shape.options : [shape];
  return options.every((each) => each.type === "object") ? asOneForm(options).fields : undefined;
}

function swaggerForm(document: Document, fields: JsonObject[], consumes: string[]): Body {
  const inputs = fields.map((field) => asFile(parameterInput(document, field, "body")));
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
  content: JsonObject,
  required: boolean,
  description: unknown,
): Body | undefined {
  const types = Object.keys(content);
  const declared = PREFERRED.map((wanted) => types.find((type) => wanted.test(type))).find(Boolean);
  if (declared === undefined) return undefined;
  const media = document.resolve(content[declared]);
  const isMultipart = /^multipart\//i.test(declared);
  const found = toShape(document, media.schema, true);
  const shape = isMultipart ? withFilesExposed(found) : found;
  const structured = shape.type !== "string" && shape.type !== "any";

  let mediaType = declared.replace("*+json", "json");
  if (/^(\*|application)\/\*/.test(mediaType))
    mediaType = structured ? "application/json" : "application/octet-stream";
  const whole = (value: Shape, file?: FileSpec): Body => {
    const about = prose([readable(description), value.description], 1600) || "The request body";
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
    if (isMultipart) throw new Unimportable(`${mediaType} bodies are not supported`);
    if (!TEXT_TYPE.test(mediaType)) {
      const offered = types.filter((type) => !TEXT_TYPE.test(type) && !/^multipart\//i.test(type));
      if (offered.length === 1) return whole(fileShape(), {});
      // The file's own type is sent.
      const fallback = mediaType.includes("*") ? undefined : mediaType;
      mediaType = "*/*";
      return whole(fileShape(offered), { mediaType: fallback });
    }
    mediaType = mediaType.replace("text/*", "text/plain");
    return whole({ type: "string", description: `The request body, as ${mediaType}.` });
  }
  if (isMultipart && (media.prefixEncoding ?? media.itemEncoding ?? media.itemSchema)) {
    throw new Unimportable("multipart bodies whose parts go by position are not supported");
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
    const encoding = asObject(asObject(media.encoding)[field.name]);
    return isMultipart
      ? multipartField(document, input, encoding)
      : { ...input, style: fieldStyle(document, encoding, field.shape) };
  });
  return { mediaType, inputs, whole: false, others: shape.rest, required };
}

/** Without a style, a list repeats its field, and an object is sent as JSON. */
function fieldStyle(document: Document, encoding: JsonObject, shape: Shape): Style | undefined {
  if ((encoding.style ?? encoding.explode ?? encoding.allowReserved) === undefined) {
    return JSON_TYPE.test(shown(encoding.contentType)) ? AS_JSON : undefined;
  }
  const spread: Style | undefined =
    shape.type === "object" ? { style: "form", explode: true } : undefined;
  return styleOf(document, encoding, "body", shape) ?? spread;
}

function multipartField(document: Document, input: Input, encoding: JsonObject): Input {
  const needed = Object.entries(asObject(encoding.headers)).find(
    ([name, header]) =>
      !/^content-(type|disposition)$/i.test(name) && document.resolve(header).required === true,
  );
  if (needed) {
    throw new Unimportable(
      `its part ${input.name} needs the header ${needed[0]}, which is not supported`,
    );
  }
  // Nothing in a multipart body is percent-encoded.
  const style = fieldStyle(document, { ...encoding, allowReserved: undefined }, input.shape);
  const types = (text(encoding.contentType)?.split(",") ?? []).map((type) => type.trim());
  const isTyped =
    input.shape.type === "string" && !style && !/^text\/plain$|\*/.test(types[0] ?? "*");
  return asFile({ ...input, style, partType: isTyped ? types[0] : undefined }, types);
}
