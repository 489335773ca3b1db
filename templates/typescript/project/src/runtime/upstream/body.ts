import { randomUUID } from "node:crypto";
import { ToolError } from "../api/errors.js";
import { isObject } from "../store/json.js";
import { stringifyJson } from "./json.js";
import { givenEntries, joinPairs, pairs, Styled, withStyle } from "./styles.js";

interface FileArgument {
  text?: string;
  base64?: string;
  filename?: string;
  media_type?: string;
}

/** The file, or files, that a call holds. `mediaType` is for those that name none. */
export function asFile(
  argument?: FileArgument | FileArgument[] | null,
  mediaType?: string,
): unknown {
  if (argument === undefined || argument === null) return undefined;
  if (Array.isArray(argument)) return argument.map((each) => asFile(each, mediaType));
  const { text, base64, filename = "file", media_type: type = mediaType } = argument;
  if ((text === undefined) === (base64 === undefined)) {
    throw new ToolError("A file needs either text or base64, and not both.");
  }
  // Buffer.from skips what it cannot decode, which would upload a damaged file.
  if (base64 && !/^[\w+/\s-]*=?=?$/.test(base64.trimEnd())) {
    throw new ToolError(
      "A file's base64 is not valid. Send only the encoded bytes, with no data: prefix.",
    );
  }
  return new File([text ?? Buffer.from(base64!, "base64")], filename, { type });
}

/** For a field that may be a file: whatever has the form of one is sent as one. */
export function asFileOrValue(argument: unknown, mediaType?: string): unknown {
  if (Array.isArray(argument)) return argument.map((each) => asFileOrValue(each, mediaType));
  const keys = isObject(argument) ? Object.keys(argument) : [];
  const isFile =
    keys.some((key) => key === "text" || key === "base64") &&
    Object.entries(argument as object).every(
      ([key, value]) =>
        /^(text|base64|filename|media_type)$/.test(key) && typeof value === "string",
    );
  return isFile ? asFile(argument as FileArgument, mediaType) : argument;
}

/** A multipart field of text that has a Content-Type of its own. */
export function asPart(text: string | null | undefined, mediaType: string): Blob | undefined {
  return typeof text === "string" ? new Blob([text], { type: mediaType }) : undefined;
}

/** A form's fields, and all arguments but the `declared` ones: for a form that takes any others. */
export function withOtherFields(fields: object, input: object, declared: string[]): object {
  const others = Object.entries(input).filter(([name]) => !declared.includes(name));
  const taken = others.find(([name]) => Object.hasOwn(fields, name));
  if (taken) throw new ToolError(`${taken[0]} is a field that this tool fills in. Leave it out.`);
  return { ...fields, ...Object.fromEntries(others) };
}

export function hasFiles(fields: object): boolean {
  return Object.values(fields)
    .flat()
    .some((value) => value instanceof Blob);
}

/** A form's fields as JSON holds them. */
export function withoutStyles(fields: object): object {
  const plain = (value: unknown): unknown => (value instanceof Styled ? value.value : value);
  return Object.fromEntries(Object.entries(fields).map(([name, value]) => [name, plain(value)]));
}

/** A form's files, and its other fields as one JSON part if plain parts cannot hold them all. */
export function withJsonPart(fields: object, part: string): object {
  const entries = Object.entries(fields);
  const files = entries.filter(([, value]) => hasFiles([value]));
  const others = withoutStyles(Object.fromEntries(entries.filter((each) => !files.includes(each))));
  if (Object.values(others).every((value) => typeof value !== "object")) return fields;
  return { [part]: withStyle(others, "json"), ...Object.fromEntries(files) };
}

/** The body's bytes and its Content-Type. */
export function encodeBody(mediaType: string, content: unknown): [Blob | string, string] {
  if (content instanceof Blob) {
    return [
      content,
      mediaType.includes("*") ? content.type || "application/octet-stream" : mediaType,
    ];
  }
  if (/^[^;]*[/+]json\s*(;|$)/i.test(mediaType)) return [stringifyJson(content), mediaType];
  if (/^application\/x-www-form-urlencoded/i.test(mediaType)) {
    const fields = givenEntries(content as object).flatMap(([name, value]) =>
      pairs(name, isPlainObject(value) ? withStyle(value, "json") : value, encodeURIComponent),
    );
    return [joinPairs(fields, "&"), mediaType];
  }
  if (/^multipart\/form-data/i.test(mediaType)) return multipart(content as object);
  return [String(content), mediaType];
}

const isPlainObject = (value: unknown): boolean => isObject(value) && !(value instanceof Styled);

/** Not FormData, which rewrites the line ends in text and cannot mark a field as JSON. */
function multipart(fields: object): [Blob, string] {
  const boundary = randomUUID();
  const quoted = (text: string): string => `"${text.replace(/["\\\r\n]/g, encodeURIComponent)}"`;

  function parts(name: string, value: unknown): (string | Blob)[] {
    const part = (key: string, headers: string, content: string | Blob) => [
      `--${boundary}\r\nContent-Disposition: form-data; name=${quoted(key)}${headers}\r\n\r\n`,
      content,
      "\r\n",
    ];
    if (Array.isArray(value)) return value.flatMap((item) => parts(name, item));
    if (value instanceof File) {
      const type = value.type || "application/octet-stream";
      return part(name, `; filename=${quoted(value.name)}\r\nContent-Type: ${type}`, value);
    }
    if (value instanceof Blob) return part(name, `\r\nContent-Type: ${value.type}`, value);
    const styled = isPlainObject(value) ? withStyle(value, "json") : value;
    const isJson = styled instanceof Styled && styled.style === "json";
    return pairs(name, styled, String).flatMap(([key, text]) =>
      part(key, isJson ? "\r\nContent-Type: application/json" : "", text),
    );
  }

  const all = givenEntries(fields).flatMap(([name, value]) => parts(name, value));
  return [new Blob([...all, `--${boundary}--\r\n`]), `multipart/form-data; boundary=${boundary}`];
}
