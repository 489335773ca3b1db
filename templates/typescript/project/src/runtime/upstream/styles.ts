import { stringifyJson } from "./json.js";

const DELIMITERS = { spaceDelimited: " ", pipeDelimited: "|", tabDelimited: "\t" };

export type Style =
  | ("simple" | "label" | "matrix" | "form" | "deepObject" | "json")
  | keyof typeof DELIMITERS;

export class Styled {
  constructor(
    readonly value: unknown,
    readonly style: Style,
    readonly explode: boolean,
  ) {}
}

/** A value to send in one of OpenAPI's styles, or as JSON text. */
export function withStyle(
  value: unknown,
  style: Style,
  { explode = false } = {},
): Styled | undefined {
  return value === undefined || value === null ? undefined : new Styled(value, style, explode);
}

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

export function given(values: object = {}): [string, unknown][] {
  return Object.entries(values).filter(([, value]) => value !== undefined && value !== null);
}

type Encode = (text: string) => string;

const asText = (value: unknown): string =>
  typeof value === "object" ? stringifyJson(value) : String(value);

/** The items of a list, or the keys and values of an object. */
function items({ value, style, explode }: Styled, encode: Encode): string[] {
  if (style === "json") return [encode(stringifyJson(value))];
  if (!isRecord(value)) return [value].flat().map((item) => encode(asText(item)));
  return given(value).map(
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
      return pairs(name, styled, encode)
        .map(([key, text]) => (text === "" ? `;${key}` : `;${key}=${text}`))
        .join("");
    default:
      return parts.join(delimiter(styled.style, encode));
  }
}

/** A value as the encoded names and values of a query, a cookie header or a form. */
export function pairs(name: string, value: unknown, encode: Encode): [string, string][] {
  const styled = value instanceof Styled ? value : new Styled(value, "form", true);
  if (styled.style === "deepObject") return nested(name, styled.value, encode);
  if (styled.explode && isRecord(styled.value)) {
    return given(styled.value).flatMap(([key, item]) =>
      [item].flat().map((each): [string, string] => [encode(key), encode(asText(each))]),
    );
  }
  const parts = items(styled, encode);
  const joined =
    styled.explode || parts.length === 0 ? parts : [parts.join(delimiter(styled.style, encode))];
  return joined.map((part) => [encode(name), part]);
}

function nested(name: string, value: unknown, encode: Encode): [string, string][] {
  if (typeof value !== "object" || value === null) return [[encode(name), encode(asText(value))]];
  return given(value).flatMap(([key, item]) => nested(`${name}[${key}]`, item, encode));
}

function delimiter(style: Style, encode: Encode): string {
  const found: string | undefined = DELIMITERS[style as keyof typeof DELIMITERS];
  return found === undefined ? "," : encode(found);
}

export function joinPairs(all: [string, string][], separator: string): string {
  return all.map(([name, value]) => `${name}=${value}`).join(separator);
}
