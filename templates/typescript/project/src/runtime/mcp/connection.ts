import {
  CLIENT_CAPABILITIES_META_KEY,
  type ClientCapabilities,
  type McpServer,
  type ServerContext,
  type Transport,
} from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { ANSWER_WITHIN_MS, type Caller } from "../engine/client.js";
import { clip } from "../engine/text.js";
import type { Era, Peer } from "./peer.js";
import type { Protocol } from "./protocol.js";
import { createSdkServer } from "./sdk-server.js";

/** Serves one caller, in either era, over a connection that stays open: stdio, or a test's. */
export function serveConnection(protocol: Protocol, caller: Caller, transport: Transport): void {
  const { settings, log } = protocol.engine;
  serveStdio(
    ({ era }) => {
      const sdkServer = createSdkServer(protocol, {
        caller,
        canListen: true,
        peerOf: (mcp, server) => peerOf(caller, era, mcp, server),
      });
      protocol.subscriptions?.connect(sdkServer, caller, era);
      return sdkServer;
    },
    { transport, legacy: settings.MCP_LEGACY, onerror: (error) => log.warn(clip(error.message)) },
  );
}

function peerOf(caller: Caller, era: Era, { mcpReq }: ServerContext, { server }: McpServer): Peer {
  const envelope = mcpReq.envelope as Record<string, ClientCapabilities> | undefined;
  const { signal } = mcpReq;
  return {
    caller,
    era,
    capabilities: envelope?.[CLIENT_CAPABILITIES_META_KEY] ?? server.getClientCapabilities(),
    cancellation: () => signal,
    // A client that has gone is noticed through the signal.
    notify: (method, params) =>
      void mcpReq.notify({ method, params: { ...params } }).catch(() => {}),
    elicit: (question) =>
      mcpReq
        .send(
          { method: "elicitation/create", params: { ...question } },
          { signal, timeout: ANSWER_WITHIN_MS },
        )
        .catch(() => undefined),
  };
}
