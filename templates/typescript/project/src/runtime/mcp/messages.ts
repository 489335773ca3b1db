// What every transport does to a JSON-RPC message on its way in and out.
import { tooComplex } from "../engine/limits.js";
import { RENAMED_PROTO } from "../engine/sent-values.js";
import type { Settings } from "../engine/settings.js";
import { clip } from "../engine/text.js";
import { isObject } from "../store/json.js";

const MAX_ID_CHARS = 256;
const MAX_URI_CHARS = 2048;
const MAX_ERROR_DATA_CHARS = 2000;
const SHAPE_ERROR = /^Invalid (?:params for )?([\w/]+)(?: request)?: (\[.*)/s;
const TYPE_WORDS: Record<string, string> = {
  record: "an object",
  object: "an object",
  array: "an array",
  int: "an integer",
  null: "null",
  undefined: "missing",
};

export type RequestId = string | number;

/** A message as it was parsed: nothing in it has been checked. */
export interface Message {
  id?: RequestId;
  method?: string;
  params?: Record<string, any>;
  result?: unknown;
  error?: unknown;
}

/** The messages of a body, which in the legacy era may be a batch. */
export function messagesIn(body: unknown): Message[] {
  return (Array.isArray(body) ? body : [body]).filter(isObject);
}

/** Readies a message for the SDK. Some clients write null for what they mean to leave out. */
export function tidy(message: Message): void {
  if (message.params === null) delete message.params;
  const { params } = message;
  if (!isObject(params)) return;
  for (const name of ["arguments", "cursor", "_meta", "context"]) {
    if (params[name] === null) delete params[name];
  }
  if (isObject(params._meta) && params._meta.progressToken === null) {
    delete params._meta.progressToken;
  }
  if (!isObject(params.arguments)) return;
  if (Object.hasOwn(params.arguments, "__proto__")) params.arguments[RENAMED_PROTO] = "";
  // A prompt's arguments are text, so there a null can only mean "not given".
  if (message.method !== "prompts/get") return;
  for (const [name, value] of Object.entries(params.arguments)) {
    if (value === null) delete params.arguments[name];
  }
}

/** Says which limit a parsed body breaks, if any. */
export function overLimit(body: unknown, settings: Settings): string | undefined {
  // Every reply repeats the id, and URIs are matched against templates by regular expressions.
  for (const { id, params } of messagesIn(body)) {
    if (typeof id === "string" && id.length > MAX_ID_CHARS) {
      return `An id has at most ${MAX_ID_CHARS} characters.`;
    }
    if (params?.uri?.length > MAX_URI_CHARS) {
      return `A URI has at most ${MAX_URI_CHARS} characters.`;
    }
  }
  return tooComplex(body, settings);
}

/** The id to answer a refused message with, if it has one that is safe to repeat. */
export function idOf(message: unknown): RequestId | undefined {
  const id = (message as { id?: unknown } | null)?.id;
  const usable = typeof id === "number" || (typeof id === "string" && id.length <= MAX_ID_CHARS);
  return usable ? id : undefined;
}

function sentenceFor({ path, message }: { path: string[]; message: string }): string {
  const [, expected, received] = /expected (\w+), received (\w+)$/.exec(message) ?? [];
  if (!expected || !received) return `${path.join(".")} is not valid.`;
  return `${path.join(".")} must be ${typeInWords(expected)}, but is ${typeInWords(received)}.`;
}

function typeInWords(type: string): string {
  return TYPE_WORDS[type] ?? `a ${type}`;
}

/** The SDK answers a request of the wrong shape with its validator's issues, as JSON. */
function inWords(text: string): string {
  const [, method, issues] = SHAPE_ERROR.exec(text) ?? [];
  if (!issues) return text;
  try {
    return `Invalid ${method} request: ${JSON.parse(issues).map(sentenceFor).join(" ")}`;
  } catch {
    return text;
  }
}

/** The SDK's errors quote the request, so their size would be the sender's choice. */
export function clipError<T extends object>(message: T): T {
  if (!("error" in message) || !isObject(message.error)) return message;
  const { code, data, message: text } = message.error;
  const isSmall = data === undefined || JSON.stringify(data).length <= MAX_ERROR_DATA_CHARS;
  return {
    ...message,
    error: { code, message: clip(inWords(String(text))), data: isSmall ? data : undefined },
  };
}
