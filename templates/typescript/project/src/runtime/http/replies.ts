import type { JSONRPCMessage } from "@modelcontextprotocol/server";
import { clipError } from "../limits.js";

/** A string is the JSON body of a 200. Building a Response costs as much as a whole call. */
export type Reply = Response | string;

export function toResponse(reply: Reply): Response {
  if (typeof reply !== "string") return reply;
  return new Response(reply, { headers: { "content-type": "application/json" } });
}

export function refuse(
  status: number,
  message: string,
  code: number = -32000,
  id: string | number | null = null,
): Response {
  const response = Response.json({ jsonrpc: "2.0", error: { code, message }, id }, { status });
  if (status === 405) response.headers.set("allow", "POST");
  if (status === 503) response.headers.set("retry-after", "1");
  return response;
}

/** For what the SDK refuses before a server sees it. */
export async function clipRefusal(response: Response): Promise<Response> {
  if (response.status !== 400) return response;
  return Response.json(clipError((await response.json()) as JSONRPCMessage), response);
}

/** Below the idle timeout of any proxy that we have seen. */
export const HEARTBEAT_MS = 2000;

/**
 * A reply that is slow to start becomes an event stream, with comments as heartbeats until it
 * comes. A proxy would otherwise cut a silent tool's connection.
 */
export function keepAlive(pending: Promise<Reply>): Promise<Reply> {
  return new Promise((resolve, reject) => {
    const timer = setTimeout(() => resolve(streamOf(pending)), HEARTBEAT_MS);
    pending.finally(() => clearTimeout(timer)).then(resolve, reject);
  });
}

function streamOf(pending: Promise<Reply>): Response {
  const { readable, writable } = new TransformStream<Uint8Array, Uint8Array>();
  const writer = writable.getWriter();
  // Writing fails only when the client has gone, which the request's signal reports.
  const write = (text: string): Promise<void> => writer.write(Buffer.from(text)).catch(() => {});
  const beating = setInterval(() => void write(": working\n\n"), HEARTBEAT_MS);
  void write(": working\n\n");

  async function forward(): Promise<void> {
    const response = toResponse(await pending.finally(() => clearInterval(beating)));
    if (response.headers.get("content-type")?.startsWith("text/event-stream")) {
      writer.releaseLock();
      return response.body?.pipeTo(writable);
    }
    await write(`event: message\ndata: ${await response.text()}\n\n`);
    await writer.close();
  }
  forward().catch(() => writer.abort().catch(() => {}));

  const headers = {
    "content-type": "text/event-stream",
    "cache-control": "no-cache, no-transform",
    "x-accel-buffering": "no",
  };
  return new Response(readable, { headers });
}
