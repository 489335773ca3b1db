import {
  INVALID_REQUEST,
  PARSE_ERROR,
  parseJSONRPCMessage,
  type JSONRPCMessage,
} from "@modelcontextprotocol/server";
import { parseJson } from "../engine/sent-values.js";
import type { Settings } from "../engine/settings.js";
import { tidy, idOf, messagesIn, overLimit } from "./messages.js";

export type { JSONRPCMessage, Transport } from "@modelcontextprotocol/server";

/** One line from a client: its message, or the error to answer it with. No line goes unanswered. */
export function readLine(
  text: string,
  bytes: number,
  settings: Settings,
): { message: JSONRPCMessage } | { refusal: JSONRPCMessage } {
  let body: unknown;
  const refuse = (code: number, message: string): { refusal: JSONRPCMessage } => ({
    refusal: { jsonrpc: "2.0", id: idOf(body), error: { code, message } },
  });
  try {
    body = parseJson(text);
  } catch {
    return refuse(PARSE_ERROR, "The line is not JSON.");
  }
  const max = settings.MCP_MAX_BODY_BYTES;
  const problem =
    bytes > max ? `The request is larger than ${max} bytes.` : overLimit(body, settings);
  if (problem) return refuse(INVALID_REQUEST, problem);
  messagesIn(body).forEach(tidy);
  try {
    return { message: parseJSONRPCMessage(body) };
  } catch {
    return refuse(INVALID_REQUEST, "The line is not one JSON-RPC message.");
  }
}
