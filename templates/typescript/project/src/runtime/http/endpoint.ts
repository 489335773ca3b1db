import {
  INTERNAL_ERROR,
  INVALID_REQUEST,
  isJsonContentType,
  readRequestBody,
} from "@modelcontextprotocol/server";
import type { Tool } from "../engine/catalogue/tools.js";
import { visibleOf } from "../engine/items.js";
import { UserRequest } from "../engine/request.js";
import { parseJson } from "../engine/sent-values.js";
import { serve } from "../engine/serve.js";
import { stackOf } from "../engine/text.js";
import { DirectPath } from "../mcp/direct.js";
import { Cancellations, takeAnswer } from "../mcp/legacy-sessions.js";
import { tidy, idOf, messagesIn, overLimit, type Message } from "../mcp/messages.js";
import type { Protocol } from "../mcp/protocol.js";
import type { HttpCaller } from "./auth.js";
import { Exchange } from "./exchange.js";
import { refuse, tooManyRequests, type Reply } from "./replies.js";
import { acceptedBy, Responder } from "./responder.js";
import { sdkPath } from "./via-sdk.js";

export interface Endpoint {
  post(request: Request, caller: HttpCaller): Promise<Reply>;
  /** How many replies are still to be finished. */
  readonly open: number;
  close(): Promise<void>;
}

/** POST /mcp for a known caller: reads the body within its limits, and has it answered. */
export function createEndpoint(protocol: Protocol, resourceMetadataUrl?: string): Endpoint {
  const { engine, methods } = protocol;
  const direct = new DirectPath(protocol);
  const sdk = sdkPath(protocol);
  const parts = { engine, cancellations: new Cancellations(), resourceMetadataUrl };
  let open = 0;

  async function post(request: Request, caller: HttpCaller): Promise<Reply> {
    if (!isJsonContentType(request.headers.get("content-type"))) {
      return refuse(415, "Unsupported Media Type: Content-Type must be application/json");
    }
    const accepted = acceptedBy(request.headers.get("accept"));
    const max = engine.settings.MCP_MAX_BODY_BYTES;
    let body: unknown;
    try {
      const text = await readBody(request, max);
      if (text === undefined) return refuse(413, `The request is larger than ${max} bytes.`);
      body = parseJson(text);
    } catch {
      // The SDK has the right refusal for a body that is no JSON.
    }
    const problem = overLimit(body, engine.settings);
    if (problem) return refuse(400, problem, INVALID_REQUEST, idOf(body));
    messagesIn(body).forEach(tidy);

    const exchange = new Exchange(parts, request, caller, new Responder(accepted));
    void answer(exchange, body);
    return exchange.responder.reply;
  }

  async function answer(exchange: Exchange, body: unknown): Promise<void> {
    const { request, responder } = exchange;
    open++;
    try {
      const era = responder.isAcceptable && direct.eraOf(body, request.headers);
      if (era) {
        responder.keepAlive();
        const { status, json } = await direct.answer(
          body as Message,
          exchange.peerFor(body as Message, era),
        );
        return responder.finish(exchange.cancelled ? [] : [json], { status });
      }
      for (const message of messagesIn(body)) {
        const refusal = await admitOther(exchange, message);
        if (refusal) return responder.replace(refusal);
      }
      const name = messagesIn(body)[0]?.params?.name;
      await sdk.answer(exchange, body, await mirroringTool(exchange, name));
    } catch (error) {
      engine.log.error({ error: stackOf(error) }, "request failed");
      const failure = { code: INTERNAL_ERROR, message: "Internal server error" };
      responder.finish(
        [JSON.stringify({ jsonrpc: "2.0", id: idOf(body) ?? null, error: failure })],
        { status: 500 },
      );
    } finally {
      open--;
      exchange.end();
    }
  }

  /** The tool whose Mcp-Param-* headers the SDK must check, unless an error would reveal a hidden one. */
  async function mirroringTool(
    { caller, headers }: Exchange,
    name: string,
  ): Promise<Tool | undefined> {
    if (!direct.mirrors(name)) return undefined;
    const named = [engine.tools.get(name)!];
    const request = new UserRequest(engine, caller, { headers }, "method", "tools/call");
    // If `visible` fails, the check stays on, and the call itself reports the failure.
    return (await visibleOf(request, "tool", named).catch(() => named))[0];
  }

  /** Handshakes, cancels and answers reach no method of ours, so they are admitted here. */
  async function admitOther(
    { caller, sessionId }: Exchange,
    message: Message,
  ): Promise<Response | undefined> {
    const method = typeof message.method === "string" ? message.method : "response";
    if (Object.hasOwn(methods, method) || /^tasks\/(get|update|cancel)$/.test(method)) {
      return undefined;
    }
    const request = new UserRequest(engine, caller, {}, "method", method.slice(0, 100));
    await serve(request, {}, async () => {
      const cancelled =
        method === "notifications/cancelled" ? idOf({ id: message.params?.requestId }) : undefined;
      if (cancelled !== undefined) {
        await parts.cancellations.cancel(request.scope, sessionId, cancelled);
      }
      if (message.method === undefined) await takeAnswer(request.scope, message);
      return {};
    });
    const { refusal } = request;
    if (refusal?.outcome !== "rate_limited") return refusal && refuse(503, refusal.message);
    return tooManyRequests(refusal.message, refusal.retryAfterSeconds!, idOf(message));
  }

  return {
    post,
    close: sdk.close,
    get open() {
      return open;
    },
  };
}

async function readBody(request: Request, maxBytes: number): Promise<string | undefined> {
  // A declared length is enforced by the listener, and spares us a stream.
  if (Number(request.headers.get("content-length") ?? NaN) <= maxBytes) return request.text();
  const read = await readRequestBody(request, maxBytes);
  return read.tooLarge ? undefined : read.text;
}
