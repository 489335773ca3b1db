import { isObject } from "../store/json.js";
import { stringifyJson } from "./json.js";

const DELIMITERS = { spaceDelimited: " ", pipeDelimited: "|", tabDelimited: "\t" };

export type Style =
  | ("simple" | "label" | "matrix" | "form" | "deepObject" | "cookie" | "json")
  | keyof typeof DELIMITERS;

export class Styled {
  constructor(
    readonly value: unknown,
    readonly style: Style,
    readonly explode: boolean,
    readonly allowReserved = false,
  ) {}
}

/** A value to send in one of OpenAPI's styles, or as JSON text. */
export function withStyle(
  value: unknown,
  style: Style,
  { explode = false, allowReserved = false } = {},
): Styled | undefined {
  return value === undefined || value === null
    ? undefined
    : new Styled(value, style, explode, allowReserved);
}

/** The entries that have a value: a request leaves out what is undefined or null. */
export function givenEntries(values: object = {}): [string, unknown][] {
  return Object.entries(values).filter(([, value]) => value !== undefined && value !== null);
}

type Encode = (text: string) => string;

const asText = (value: unknown): string =>
  typeof value === "object" ? stringifyJson(value) : String(value);

/** The items of a list, or the keys and values of an object. */
function items({ value, style, explode }: Styled, encode: Encode): string[] {
  if (style === "json") return [encode(stringifyJson(value))];
  if (!isObject(value)) return [value].flat().map((item) => encode(asText(item)));
  return givenEntries(value).map(
    ([key, item]) => `${encode(key)}${explode ? "=" : ","}${encode(asText(item))}`,
  );
}

/** A value as it stands in a path or a header. */
export function inline(name: string, value: unknown, encode: Encode): string {
  const styled = value instanceof Styled ? value : new Styled(value, "simple", false);
  const parts = items(styled, encode);
  switch (styled.style) {
    case "label":
      return `.${parts.join(styled.explode ? "." : ",")}`;
    case "matrix":
      return pairs(name, new Styled(styled.value, "matrix", styled.explode), encode)
        .map(([key, text]) => (text === "" ? `;${key}` : `;${key}=${text}`))
        .join("");
    default:
      return parts.join(delimiter(styled.style, encode));
  }
}

/** A value as the encoded names and values of a query, a cookie header or a form. */
export function pairs(name: string, value: unknown, encode: Encode): [string, string][] {
  const styled = value instanceof Styled ? value : new Styled(value, "form", true);
  const encodeValue = styled.allowReserved ? keepingReserved(styled, encode) : encode;
  if (styled.style === "deepObject") {
    return nested(name, styled.value).map(([key, text]) => [encode(key), encodeValue(text)]);
  }
  if (styled.explode && isObject(styled.value)) {
    return givenEntries(styled.value).flatMap(([key, item]) =>
      [item].flat().map((each): [string, string] => [encode(key), encodeValue(asText(each))]),
    );
  }
  const parts = items(styled, encodeValue);
  const joined =
    styled.explode || parts.length === 0 ? parts : [parts.join(delimiter(styled.style, encode))];
  return joined.map((part) => [encode(name), part]);
}

/**
 * For `allowReserved`: a URL's own signs, and what is percent-encoded already, stay as they are.
 * `& = + ; #` do not, nor a comma in a list's item, since they would end or change the value.
 */
function keepingReserved({ value, explode }: Styled, encode: Encode): Encode {
  const inList = typeof value === "object" && !explode;
  return (text) =>
    text.replace(/%[\da-f]{2}|[^]/giu, (part) =>
      /^%..|[:/?@$[\]]/.test(part) || (part === "," && !inList) ? part : encode(part),
    );
}

function nested(name: string, value: unknown): [string, string][] {
  if (typeof value !== "object" || value === null) return [[name, asText(value)]];
  return givenEntries(value).flatMap(([key, item]) => nested(`${name}[${key}]`, item));
}

function delimiter(style: Style, encode: Encode): string {
  const found: string | undefined = DELIMITERS[style as keyof typeof DELIMITERS];
  return found === undefined ? "," : encode(found);
}

export function joinPairs(all: [string, string][], separator: string): string {
  return all.map(([name, value]) => `${name}=${value}`).join(separator);
}
