import {
  createMcpHandler,
  type McpHttpHandler,
  type ServerEventBus,
} from "@modelcontextprotocol/server";
import type { Tool } from "../engine/catalogue/tools.js";
import { clip } from "../engine/text.js";
import { newSessionId } from "../mcp/legacy-sessions.js";
import { clipError, idOf, messagesIn, type Message } from "../mcp/messages.js";
import type { Protocol } from "../mcp/protocol.js";
import { createSdkServer } from "../mcp/sdk-server.js";
import type { Exchange } from "./exchange.js";
import { tooManyRequests } from "./replies.js";
import { HEARTBEAT_MS } from "./responder.js";

export interface SdkPath {
  answer(exchange: Exchange, body: unknown, mirroring?: Tool): Promise<void>;
  close(): Promise<void>;
}

/** Answers, through the SDK's handler, every request that mcp/direct.ts does not take. */
export function sdkPath(protocol: Protocol): SdkPath {
  const { settings, log } = protocol.engine;
  // The SDK hands `authInfo` to the factory as it is, so it carries what the factory needs.
  type Extra = { exchange: Exchange; mirroring?: Tool };
  const newHandler = (bus?: ServerEventBus): McpHttpHandler =>
    createMcpHandler(
      ({ era, authInfo }) => {
        const { exchange, mirroring } = authInfo!.extra as Extra;
        return createSdkServer(protocol, {
          caller: exchange.caller,
          headers: exchange.headers,
          mirroring,
          canListen: era === "modern",
          peerOf: ({ mcpReq }) =>
            exchange.peerFor({ id: mcpReq.id, params: { _meta: mcpReq.envelope } }, era),
        });
      },
      {
        bus,
        legacy: settings.MCP_LEGACY === "serve" ? "stateless" : "reject",
        keepAliveMs: HEARTBEAT_MS,
        onerror: (error) => log.debug(clip(error.message)),
      },
    );

  const handler = newHandler();

  /** With subscriptions, each stream has a handler and a bus of its own: it hears one user's news. */
  async function listen(
    exchange: Exchange,
    ...sent: Parameters<McpHttpHandler["fetch"]>
  ): Promise<Response> {
    if (!protocol.subscriptions) return handler.fetch(...sent);
    const stream = await protocol.subscriptions.stream(exchange, (bus) => {
      const { fetch, close } = newHandler(bus);
      return { response: fetch(...sent), close };
    });
    const refusal = "Too many subscription streams are open. Close one first.";
    return stream ?? tooManyRequests(refusal, 5, idOf(sent[1]?.parsedBody));
  }

  async function answer(exchange: Exchange, body: unknown, mirroring?: Tool): Promise<void> {
    const { request, responder, caller } = exchange;
    const [first] = messagesIn(body);
    const staysOpen = first?.method === "subscriptions/listen";
    // The responder picks the reply's type, and the exchange says what cancels a request.
    const headers = new Headers(request.headers);
    if (responder.isAcceptable) headers.set("accept", "application/json, text/event-stream");
    const forSdk = new Request(request.url, {
      method: "POST",
      headers,
      signal: staysOpen ? request.signal : null,
    });
    const extra: Extra = { exchange, mirroring };
    const authInfo = { token: "", clientId: caller.user, scopes: [], extra };
    const options = { parsedBody: body, authInfo };
    if (staysOpen) return responder.replace(await listen(exchange, forSdk, options));
    responder.keepAlive();
    const response = await handler.fetch(forSdk, options);

    const responses = await messagesOf(response);
    const isBatch = Array.isArray(body) && response.ok;
    const opensSession = first?.method === "initialize" && responses[0]?.result !== undefined;
    const texts =
      exchange.cancelled && !isBatch
        ? []
        : responses.map((each) => JSON.stringify(clipError(each)));
    responder.finish(texts, {
      status: response.status,
      isBatch,
      headers: opensSession
        ? { "mcp-session-id": newSessionId(first.params?.capabilities) }
        : undefined,
    });
  }

  async function close(): Promise<void> {
    await Promise.all([handler.close(), protocol.subscriptions?.close()]);
  }
  return { answer, close };
}

/** The SDK sends only responses here, as JSON or as events. All else goes through the responder. */
async function messagesOf(response: Response): Promise<Message[]> {
  const text = await response.text();
  const isStream = response.headers.get("content-type")?.startsWith("text/event-stream");
  if (!isStream) return text ? messagesIn(JSON.parse(text)) : [];
  const lines = text.split("\n").filter((line) => line.startsWith("data: {"));
  return lines.map((line) => JSON.parse(line.slice("data: ".length)) as Message);
}
