import { hash, randomUUID } from "node:crypto";
import { ToolError } from "../api/errors.js";
import { encodeBody, hasFiles, withJsonPart, withoutStyles } from "./body.js";
import type { Secret } from "./credentials.js";
import { givenEntries, inline, joinPairs, pairs, Styled } from "./styles.js";

type Values = Record<string, unknown>;

/** Values stand under their names on the wire. Those that are undefined are not sent. */
export interface ApiRequest {
  method: string;
  /** Below the base URL, with a `{name}` for each of `params`. */
  path: string;
  params?: Values;
  /** Those of `params` that may be empty or absent. */
  mayBeEmpty?: string[];
  query?: Values;
  headers?: Values;
  cookies?: Values;
  /** How `body` is encoded: JSON (the default), a form, multipart, or as it is. */
  contentType?: string;
  /** For a multipart body: the JSON type that it is sent in while it holds no file. */
  contentTypeWithoutFiles?: string;
  /** For a multipart body with a list, an object or a null: the one part for all but its files. */
  jsonPart?: string;
  body?: unknown;
}

export interface Prepared {
  url: URL;
  method: string;
  headers: Headers;
  body?: Blob | string;
}

/** For an API that takes only a UUID as its idempotency key. Without a key, a random one. */
export function asUuid(key: string | undefined): string {
  if (key === undefined) return randomUUID();
  const hex = hash("sha256", key);
  return hex.replace(/^(.{8})(.{4})(.{3})(.{3})(.{12}).*/, "$1-$2-4$3-8$4-$5");
}

export function prepare(baseUrl: string, request: ApiRequest, secrets: Secret[]): Prepared {
  const secretsIn = (place: Secret["place"]): Values =>
    Object.fromEntries(
      secrets.filter((each) => each.place === place).map(({ name, value }) => [name, value]),
    );

  const url = new URL(baseUrl + fillPath(request));
  const fixed = [...url.searchParams.keys()];
  const query = joinPairs(ownPairs({ ...request.query, ...secretsIn("query") }, fixed), "&");
  url.search = [url.search.slice(1), query].filter(Boolean).join("&");

  const headers = new Headers({ Accept: "application/json, */*;q=0.8" });
  for (const [name, value] of givenEntries({ ...request.headers, ...secretsIn("header") })) {
    const text = inline(name, value, String);
    if (/[^\t\x20-\x7e]/.test(text)) {
      throw new ToolError(`The header ${name} takes only ASCII text without line breaks.`);
    }
    headers.set(name, text);
  }
  // A session cookie was issued in its final form, so it is not encoded again.
  const session = Object.entries(secretsIn("cookie")) as [string, string][];
  const cookies = joinPairs(
    [...ownPairs(request.cookies ?? {}, Object.keys(secretsIn("cookie"))), ...session],
    "; ",
  );
  if (cookies) headers.set("Cookie", cookies);

  const { method, contentType = "application/json", contentTypeWithoutFiles, jsonPart } = request;
  const inForm = secretsIn("form");
  const content =
    givenEntries(inForm).length > 0 ? { ...(request.body as Values), ...inForm } : request.body;
  if (content === undefined) return { url, method, headers };
  const [body, type] =
    contentTypeWithoutFiles && !hasFiles(content as Values)
      ? encodeBody(contentTypeWithoutFiles, withoutStyles(content as Values))
      : encodeBody(contentType, jsonPart ? withJsonPart(content as Values, jsonPart) : content);
  // Text is always sent as UTF-8, so it must not claim to be anything else.
  const isUnicode = typeof body === "string" && /\P{ASCII}/u.test(body);
  headers.set("Content-Type", isUnicode ? type.replace(/(?<=charset=)[^;]+/i, "utf-8") : type);
  return { url, method, headers, body };
}

/** An empty or dotted value would lead to another resource, even when it is encoded. */
function fillPath({ path, params = {}, mayBeEmpty = [] }: ApiRequest): string {
  return path.replace(/[^/]*\{[^/]*/g, (segment) => {
    let empty = false;
    const filled = segment.replace(/\{([^{}]+)\}/g, (_, name: string) => {
      const text = inline(name, params[name] ?? "", encodeURIComponent);
      empty ||= text === "" && !mayBeEmpty.includes(name);
      return text;
    });
    if (empty || /(^|%2F|%5C)\.\.?($|[?#]|%2F|%5C|%3B)/.test(filled)) {
      throw new ToolError(
        `The path value ${segment} must not be empty, or have "." or ".." as a part.`,
      );
    }
    return filled;
  });
}

/** An exploded object chooses its own names, and must not choose another value's. */
function ownPairs(values: Values, reserved: string[]): [string, string][] {
  const names = new Set([...Object.keys(values), ...reserved].map(encodeURIComponent));
  return givenEntries(values).flatMap(([name, value]) => {
    const isRaw = value instanceof Styled && value.style === "cookie";
    const encode = isRaw ? String : encodeURIComponent;
    const made = pairs(name, value, encode);
    if (isRaw && made.some(([key, text]) => /[^!-~]|[;=]/.test(key) || /[^ -~]|;/.test(text))) {
      throw new ToolError(
        `The cookie ${name} is sent as it is, so it takes only ASCII text without ";" or line breaks. Escape those as the API expects.`,
      );
    }
    const isTaken = (key: string): boolean => names.has(isRaw ? encodeURIComponent(key) : key);
    const foreign = made.find(([key]) => key !== encode(name) && isTaken(key));
    if (foreign) {
      throw new ToolError(
        `${name} cannot have the key ${foreign[0]}, which is a parameter of its own.`,
      );
    }
    return made;
  });
}
