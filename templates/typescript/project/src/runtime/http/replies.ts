import type { RequestId } from "../mcp/messages.js";

/** A string is the JSON body of a 200. Building a Response costs as much as a whole call. */
export type Reply = Response | string;

export function toResponse(reply: Reply): Response {
  return typeof reply === "string" ? jsonResponse(reply, 200) : reply;
}

export function jsonResponse(
  json: string,
  status: number,
  headers?: Record<string, string>,
): Response {
  return new Response(json, {
    status,
    headers: { "content-type": "application/json", ...headers },
  });
}

export function refuse(
  status: number,
  message: string,
  code: number = -32000,
  id: RequestId | null = null,
): Response {
  const response = Response.json({ jsonrpc: "2.0", error: { code, message }, id }, { status });
  if (status === 405) response.headers.set("allow", "POST");
  if (status === 503) response.headers.set("retry-after", "1");
  return response;
}

export function tooManyRequests(
  message: string,
  retryAfterSeconds: number,
  id?: RequestId,
): Response {
  const response = refuse(429, message, -32000, id);
  response.headers.set("retry-after", `${retryAfterSeconds}`);
  return response;
}
