import {
  CLIENT_CAPABILITIES_META_KEY,
  McpServer,
  type ClientCapabilities,
  type ScopeChallengeHandler,
  type ServerContext,
  type Transport,
} from "@modelcontextprotocol/server";
import type { App } from "./app.js";
import { holdsScopes, type Caller, type Exchange } from "./call/call.js";
import { callTool } from "./call/pipeline.js";
import type { Tool } from "./catalogue.js";
import { complete } from "./completion.js";
import { listOnly } from "./json-schema.js";
import { clipError } from "./limits.js";
import { getPrompt } from "./prompts.js";
import { readResource } from "./resources.js";
import { tasksExtension } from "./tasks/extension.js";

/** Lists are the same for every user, and change only with a deployment. */
export const LIST_CACHE = { ttlMs: 60_000, cacheScope: "private" } as const;
const cacheHints = {
  "server/discover": LIST_CACHE,
  "tools/list": LIST_CACHE,
  "prompts/list": LIST_CACHE,
  "resources/list": LIST_CACHE,
  "resources/templates/list": LIST_CACHE,
};
/** With `listChanged`, clients would hold a stream open for news that never comes. */
const FIXED_LIST = { listChanged: false };

class Server extends McpServer {
  override connect(transport: Transport): Promise<void> {
    const send = transport.send.bind(transport);
    transport.send = (message, options) => send(clipError(message), options);
    return super.connect(transport);
  }
}

/**
 * An SDK server for one caller. Over HTTP there is one per request, so it builds nothing that
 * start-up could, and `tools` can be just those that the request needs.
 */
export function createServer(
  app: App,
  caller: Caller,
  tools: Iterable<Tool> = app.tools.values(),
): McpServer {
  const { resources, prompts } = app;
  const completes = resources.length + prompts.length > 0;
  const server = new Server(app.info, {
    capabilities: {
      tools: FIXED_LIST,
      ...(resources.length > 0 && { resources: FIXED_LIST }),
      ...(prompts.length > 0 && { prompts: FIXED_LIST }),
      ...(completes && { completions: {} }),
    },
    cacheHints,
    extensions: app.hasTasks ? [tasksExtension(app, caller)] : [],
    openTelemetry: app.settings.MCP_OTEL,
  });

  function exchange(mcp: ServerContext): Exchange {
    const envelope = mcp.mcpReq.envelope as Record<string, ClientCapabilities> | undefined;
    const client =
      envelope?.[CLIENT_CAPABILITIES_META_KEY] ?? server.server.getClientCapabilities();
    const elicitation = client?.elicitation;
    return {
      caller,
      mcp,
      signal: () => mcp.mcpReq.signal,
      traceparent: mcp.mcpReq._meta?.traceparent ?? mcp.http?.req?.headers.get("traceparent"),
      // Naming neither mode means forms.
      canAsk: elicitation && (elicitation.form !== undefined || elicitation.url === undefined),
    };
  }

  /** Over HTTP this gives the 403 that makes a client ask for more scopes. */
  function challenge(scopes?: string[]): ScopeChallengeHandler | undefined {
    if (holdsScopes(caller, scopes)) return undefined;
    return () => ({ scopes: scopes as [string, ...string[]] });
  }

  for (const tool of tools) {
    const { name, inputSchema, outputSchema, ...rest } = tool.listing;
    const listing = {
      ...rest,
      inputSchema: listOnly(inputSchema),
      outputSchema: outputSchema && listOnly(outputSchema),
      scopeChallenge: challenge(tool.definition.scopes),
    };
    server.registerTool(name, listing, (args, mcp) => callTool(app, tool, args, exchange(mcp)));
  }
  for (const resource of resources) {
    const { name, title, description, mimeType, uri, scopes } = resource.definition;
    const listing = { title, description, mimeType, scopeChallenge: challenge(scopes) };
    if (resource.template) {
      server.registerResource(name, resource.template, listing, (url, variables, mcp) =>
        readResource(app, resource, url.href, variables, exchange(mcp)),
      );
    } else {
      server.registerResource(name, uri, listing, (url, mcp) =>
        readResource(app, resource, url.href, {}, exchange(mcp)),
      );
    }
  }
  for (const prompt of prompts) {
    const { name, title, description, scopes } = prompt.definition;
    const listing = { title, description, scopeChallenge: challenge(scopes) };
    server.registerPrompt(name, { ...listing, argsSchema: listOnly(prompt.json) }, (args, mcp) =>
      getPrompt(app, prompt, args, exchange(mcp)),
    );
  }
  if (completes) {
    server.server.setRequestHandler("completion/complete", (request, mcp) =>
      complete(app, request.params, exchange(mcp)),
    );
  }
  return server;
}
