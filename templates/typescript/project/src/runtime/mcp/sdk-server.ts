import {
  McpServer,
  type ServerContext,
  type StandardSchemaWithJSON,
} from "@modelcontextprotocol/server";
import type { Tool } from "../engine/catalogue/tools.js";
import type { Caller } from "../engine/client.js";
import type { Peer } from "./peer.js";
import type { Protocol } from "./protocol.js";
import { tasksExtension } from "./tasks.js";

/** A list changes only with a deployment. "private" keeps it out of caches that users share. */
export const LIST_CACHE = { ttlMs: 60_000, cacheScope: "private" } as const;

export interface SdkServerOptions extends Pick<Peer, "headers"> {
  caller: Caller;
  peerOf(mcp: ServerContext, server: McpServer): Peer;
  /** The tool that an HTTP request calls, if that mirrors arguments in headers. */
  mirroring?: Tool;
  /** Whether the client has a way to get notifications that answer no request. */
  canListen: boolean;
}

/**
 * An SDK server for one caller. It does the handshakes and checks each message; our methods answer.
 * Over HTTP there is one per request, so it builds nothing that start-up could.
 */
export function createSdkServer(
  { engine, methods, capabilities, subscriptions }: Protocol,
  { caller, headers, peerOf, mirroring, canListen }: SdkServerOptions,
): McpServer {
  const server = new McpServer(engine.info, {
    capabilities: canListen ? { ...capabilities, ...subscriptions?.capabilities } : capabilities,
    instructions: engine.server.instructions,
    cacheHints: {
      "server/discover": LIST_CACHE,
      "tools/list": LIST_CACHE,
      "prompts/list": LIST_CACHE,
      "resources/templates/list": LIST_CACHE,
      // What a template lists may change at any moment.
      ...(!engine.resources.some(({ definition }) => definition.list) && {
        "resources/list": LIST_CACHE,
      }),
    },
    extensions: engine.tools.has("get_job")
      ? [tasksExtension(engine, { caller, headers, era: "modern" })]
      : [],
    openTelemetry: engine.settings.MCP_OTEL,
  });
  // The SDK compares the Mcp-Param-* headers with the arguments, for a tool that it knows.
  if (mirroring) {
    server.registerTool(mirroring.definition.name, { inputSchema: schemaOnly(mirroring) }, () => ({
      content: [],
    }));
  }

  for (const [method, handler] of Object.entries(methods)) {
    // The SDK types a handler by its method's name, which is only a string here, hence the cast.
    server.server.setRequestHandler(method as "ping", (request, mcp) => {
      const { _meta, inputResponses, requestState } = mcp.mcpReq;
      const params = { ...request.params, _meta, inputResponses, requestState: requestState() };
      return handler({ engine, peer: peerOf(mcp, server), method, params });
    });
  }
  return server;
}

export function mirrorsHeaders({ input }: Tool): boolean {
  return JSON.stringify(input.json).includes('"x-mcp-header"');
}

function schemaOnly({ listing }: Tool): StandardSchemaWithJSON<Record<string, unknown>> {
  return {
    "~standard": {
      version: 1,
      vendor: "listed",
      validate: (value) => ({ value: value as Record<string, unknown> }),
      jsonSchema: { input: () => listing.inputSchema, output: () => listing.inputSchema },
    },
  };
}
