// The commonest request, a plain tool call, answered without building an SDK server for it. This
// refuses nothing itself: whatever is in the least unusual goes to the SDK, for the SDK's answer.
import {
  classifyInboundRequest,
  SERVER_INFO_META_KEY,
  SUPPORTED_PROTOCOL_VERSIONS,
} from "@modelcontextprotocol/server";
import type { App } from "../app.js";
import { holdsScopes, type Caller } from "../call/call.js";
import { callTool } from "../call/pipeline.js";

const MODERN = "2026-07-28";

interface PlainCall {
  id: string | number;
  method: string;
  params?: { name: string; arguments?: Record<string, unknown>; _meta?: Record<string, unknown> };
}

export function answerDirectly(
  app: App,
  request: Request,
  caller: Caller,
  body: unknown,
): Promise<string> | undefined {
  const { id, method, params } = (body ?? {}) as PlainCall;
  const tool = method === "tools/call" && params && app.tools.get(params.name);
  if (!tool || !tool.plain || app.settings.MCP_OTEL) return undefined;
  if (!holdsScopes(caller, tool.definition.scopes)) return undefined;

  const { arguments: args = {}, _meta } = params;
  if (typeof args !== "object" || args === null || Array.isArray(args)) return undefined;
  if (id === undefined || _meta?.progressToken !== undefined) return undefined;
  if (Object.keys(params).some((key) => key !== "name" && key !== "arguments" && key !== "_meta")) {
    return undefined;
  }
  const era = eraOf(app, request, body, params.name);
  if (!era) return undefined;

  const traceparent = _meta?.traceparent ?? request.headers.get("traceparent");
  return callTool(app, tool, args, { caller, traceparent, signal: () => request.signal }).then(
    (result) => {
      if (era === "modern") {
        result.resultType = "complete";
        result._meta = { ...result._meta, [SERVER_INFO_META_KEY]: app.info };
      }
      return JSON.stringify({ result, jsonrpc: "2.0", id });
    },
  );
}

/** The era of a request whose shape, envelope and headers are all as they should be. */
function eraOf(app: App, { headers }: Request, body: unknown, name: string): string | undefined {
  const version = headers.get("mcp-protocol-version") ?? undefined;
  const { kind } = classifyInboundRequest({
    httpMethod: "POST",
    protocolVersionHeader: version,
    body,
  });
  if (kind === "modern") {
    const named = headers.get("mcp-method") === "tools/call" && headers.get("mcp-name") === name;
    return version === MODERN && named ? kind : undefined;
  }
  const accept = headers.get("accept") ?? "";
  const served =
    kind === "legacy" &&
    app.settings.MCP_LEGACY === "serve" &&
    (version === undefined || SUPPORTED_PROTOCOL_VERSIONS.includes(version)) &&
    accept.includes("application/json") &&
    accept.includes("text/event-stream");
  return served ? kind : undefined;
}
