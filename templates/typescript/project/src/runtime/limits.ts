import type { JSONRPCMessage } from "@modelcontextprotocol/server";
import type { Settings } from "./settings.js";

const MAX_DEPTH = 64;
const MAX_ID_CHARS = 256;
const MAX_URI_CHARS = 2048;
const MAX_ERROR_CHARS = 2000;

/** Says which limit a parsed message breaks, before anything recursive or per-element sees it. */
export function overLimit(message: unknown, settings: Settings): string | undefined {
  for (const each of Array.isArray(message) ? message : [message]) {
    // Every reply repeats the id, and URIs are matched against templates by regular expressions.
    if (each?.id?.length > MAX_ID_CHARS) return `An id has at most ${MAX_ID_CHARS} characters.`;
    if (each?.params?.uri?.length > MAX_URI_CHARS) {
      return `A URI has at most ${MAX_URI_CHARS} characters.`;
    }
  }
  return tooBig(message, settings);
}

export function tooBig(whole: unknown, settings: Settings): string | undefined {
  let elements = 0;
  let chars = 0;
  function visit(value: unknown, depth: number): string | undefined {
    if (typeof value === "string" && (chars += value.length) > settings.MCP_MAX_BODY_BYTES) {
      return `The request is larger than ${settings.MCP_MAX_BODY_BYTES} bytes.`;
    }
    if (typeof value !== "object" || value === null) return undefined;
    if (depth > MAX_DEPTH) return `The request is nested more than ${MAX_DEPTH} levels deep.`;
    const children: unknown[] = Array.isArray(value) ? value : Object.values(value);
    if ((elements += children.length) > settings.MCP_MAX_ELEMENTS) {
      return `The request has more than ${settings.MCP_MAX_ELEMENTS} elements. Send it in parts.`;
    }
    for (const child of children) {
      const problem = visit(child, depth + 1);
      if (problem) return problem;
    }
    return undefined;
  }
  return visit(whole, 1);
}

/** The id to answer a refused message with, if it has one that is safe to repeat. */
export function idOf(message: unknown): string | number | undefined {
  const id = (message as { id?: unknown } | null)?.id;
  const usable = typeof id === "number" || (typeof id === "string" && id.length <= MAX_ID_CHARS);
  return usable ? id : undefined;
}

export function clip(text: string): string {
  return text.length > MAX_ERROR_CHARS ? `${text.slice(0, MAX_ERROR_CHARS)}… (cut)` : text;
}

/** The SDK's errors quote the request, so their size would be the sender's choice. */
export function clipError(message: JSONRPCMessage): JSONRPCMessage {
  if (!("error" in message) || typeof message.error !== "object") return message;
  const { code, data } = message.error;
  const small = data === undefined || JSON.stringify(data).length <= MAX_ERROR_CHARS;
  const error = { code, message: clip(message.error.message), data: small ? data : undefined };
  return { ...message, error };
}
