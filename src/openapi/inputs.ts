import { type FileSpec, type Location, type Style, styles } from "../core/api-spec.js";
import { asList, asObject, type JsonObject } from "../core/json.js";
import type { SecretValue, Shape } from "../core/tool-spec.js";
import type { Document } from "./document.js";
import { readable } from "./html.js";
import { shown, text, Unimportable } from "./json.js";
import type { Operation } from "./operations.js";
import { prose } from "./prose.js";
import { isScalar, toShape } from "./shapes.js";

/** One value that an operation takes, under its name on the wire. */
export interface Input {
  name: string;
  in: Location | "body";
  shape: Shape;
  optional: boolean;
  style?: Style;
  file?: FileSpec;
  partType?: string;
  /** Set if the value comes from the server's settings. */
  secret?: SecretValue;
}

/** The request sets these itself. */
const OWN_HEADERS =
  /^(accept|accept-encoding|connection|content-(length|type)|cookie|expect|host|keep-alive|te|transfer-encoding|upgrade)$/i;
export const HTTP_TOKEN = /^[\w!#$%&'*+.^`|~-]+$/;

const ANY_SCALAR: Shape = {
  type: "union",
  options: [{ type: "string" }, { type: "number" }, { type: "boolean" }],
};

const COLLECTION_FORMATS = new Map<unknown, Style["style"]>([
  ["ssv", "spaceDelimited"],
  ["pipes", "pipeDelimited"],
  ["tsv", "tabDelimited"],
]);

/** The operation's parameters and those of its path, which its own replace. */
export function declaredParameters(
  document: Document,
  { node, pathItem }: Operation,
): JsonObject[] {
  const all = new Map<string, JsonObject>();
  for (const declared of [pathItem.parameters ?? [], node.parameters ?? []]) {
    if (!Array.isArray(declared)) throw new Unimportable('its "parameters" are not a list');
    for (const parameter of declared.map(document.resolve)) {
      const name = text(parameter.name);
      if (!name || !text(parameter.in))
        throw new Unimportable('a parameter has no "name" or no "in"');
      all.set(`${shown(parameter.in)} ${parameter.in === "header" ? name.toLowerCase() : name}`, {
        ...parameter,
        name,
      });
    }
  }
  return [...all.values()];
}

/** Everything but the body. The path's own placeholders decide what its parameters are. */
export function parameterInputs(document: Document, path: string, declared: JsonObject[]): Input[] {
  const placeholders = new Set([...path.matchAll(/\{([^{}]+)\}/g)].map((match) => match[1]!));
  const inPath = [...placeholders].map((name) => ({
    ...(declared.find((each) => each.in === "path" && each.name === name) ?? {
      name,
      in: "path",
      type: "string",
    }),
    required: true,
  }));
  return [...inPath, ...declared.filter((each) => each.in !== "path")].flatMap(
    (parameter: JsonObject) => {
      const name = parameter.name as string;
      switch (parameter.in) {
        case "body":
        case "formData":
          if (document.swagger) return [];
          throw new Unimportable(
            `${name} is "in: ${parameter.in}", which OpenAPI 3 replaced with requestBody`,
          );
        case "querystring":
          return wholeQuery(document, parameter);
        case "header":
        case "cookie":
          if (!HTTP_TOKEN.test(name))
            throw new Unimportable(`"${name}" is not a valid ${parameter.in} name`);
          return parameter.in === "header" && OWN_HEADERS.test(name)
            ? []
            : parameterInput(document, parameter, parameter.in);
        case "path":
        case "query":
          return parameterInput(document, parameter, parameter.in);
        default:
          throw new Unimportable(
            `${name} is "in: ${shown(parameter.in)}", which is not a place in a request`,
          );
      }
    },
  );
}

/** OpenAPI 3.2 can describe the whole query as one form. */
function wholeQuery(document: Document, parameter: JsonObject): Input {
  const form = asObject(parameter.content)["application/x-www-form-urlencoded"];
  const { schema = { type: "object" }, encoding } = document.resolve(form);
  const input = parameterInput(document, { ...parameter, content: undefined, schema }, "query");
  const options = input.shape.type === "union" ? input.shape.options : [input.shape];
  if (form === undefined || options.some(({ type }) => type !== "object")) {
    throw new Unimportable("its whole query is one value that is not a form");
  }
  if (Object.values(asObject(encoding)).some((each) => Object.keys(asObject(each)).length > 0)) {
    throw new Unimportable('its whole query is a form with an "encoding", which is not supported');
  }
  return { ...input, style: undefined };
}

export function parameterInput(
  document: Document,
  parameter: JsonObject,
  place: Input["in"],
): Input {
  const [mediaType, media] = Object.entries(asObject(parameter.content))[0] ?? [];
  // Swagger 2.0 writes the schema's keywords on the parameter itself.
  const { name, required, description, ...inline } = parameter;
  let found = toShape(document, parameter.schema ?? document.resolve(media).schema ?? inline);
  // As for a body, the model writes any other media type itself.
  if (mediaType && !mediaType.includes("json") && !isScalar(found)) {
    found = { type: "string", description: `As ${mediaType}.` };
  }
  const shape: Shape = {
    ...(found.type === "any" && !mediaType ? ANY_SCALAR : found),
    nullable: undefined,
    description: prose([prose([readable(description)], 800), found.description], 1600) || undefined,
  };
  const style: Style | undefined = mediaType?.includes("json")
    ? { style: "json", explode: false }
    : styleOf(document, parameter, place, shape);
  return { name: name as string, in: place, shape, optional: required !== true, style };
}

/** The declared style, if it makes a difference to a value of this shape. */
export function styleOf(
  document: Document,
  declared: JsonObject,
  place: Input["in"],
  shape: Shape,
): Style | undefined {
  const usual = place === "path" || place === "header" ? "simple" : "form";
  const style = document.swagger
    ? (COLLECTION_FORMATS.get(declared.collectionFormat) ?? usual)
    : styles.find((each) => each === (declared.style ?? usual));
  if (!style) throw new Unimportable(`the style "${shown(declared.style)}" is unknown`);
  if (style === "cookie" && place !== "cookie") {
    throw new Unimportable(`the style "cookie" is for cookies only, not for a ${place} value`);
  }
  const explode = document.swagger
    ? declared.collectionFormat === "multi"
    : Boolean(declared.explode ?? (style === "form" || style === "cookie"));
  if (style === "cookie") return { style, explode };

  // Reserved characters in a path would lead to another resource, and a header encodes none.
  if (declared.allowReserved === true && usual === "form") {
    return { style, explode, allowReserved: true };
  }
  if (isScalar(shape) && style !== "label" && style !== "matrix") return undefined;
  return style === usual && explode === (style === "form") ? undefined : { style, explode };
}

export const mediaTypes = (value: unknown): string[] =>
  asList(value).flatMap((type) => text(type) ?? []);
