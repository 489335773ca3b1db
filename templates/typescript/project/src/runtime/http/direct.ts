// The commonest requests, a plain tool call and the tool list, answered without building an SDK
// server. This refuses nothing itself: whatever is in the least unusual goes to the SDK.
import {
  classifyInboundRequest,
  SERVER_INFO_META_KEY,
  SUPPORTED_PROTOCOL_VERSIONS,
} from "@modelcontextprotocol/server";
import type { App } from "../app.js";
import { holdsScopes, type Caller } from "../call/call.js";
import { callTool } from "../call/pipeline.js";
import { LIST_CACHE } from "../server.js";

const MODERN = "2026-07-28";

interface Message {
  id?: string | number;
  method?: string;
  params?: { name?: string; arguments?: Record<string, unknown>; _meta?: Record<string, unknown> };
}

/** Gives the reply's JSON, or undefined to leave the request to the SDK. */
type Direct = (request: Request, caller: Caller, body: unknown) => Promise<string> | undefined;

export function directAnswers(app: App): Direct {
  const serverInfo = { [SERVER_INFO_META_KEY]: app.info };
  const tools = [...app.tools.values()].map(({ listing }) => listing);
  const lists = {
    legacy: JSON.stringify({ tools }),
    modern: JSON.stringify({ tools, resultType: "complete", ...LIST_CACHE, _meta: serverInfo }),
  };

  return (request, caller, body) => {
    const { id, method, params } = (body ?? {}) as Message;
    const { name = "", arguments: args = {}, _meta } = params ?? {};
    if (id === undefined || _meta?.progressToken !== undefined) return undefined;
    if (app.settings.MCP_OTEL) return undefined;
    const reply = (result: string): string =>
      `{"result":${result},"jsonrpc":"2.0","id":${JSON.stringify(id)}}`;

    if (method === "tools/list") {
      const era = hasOnly(params, ["_meta"]) && eraOf(app, request, body, method);
      return era ? Promise.resolve(reply(lists[era])) : undefined;
    }

    const tool = method === "tools/call" && app.tools.get(name);
    if (!tool || !tool.plain || !holdsScopes(caller, tool.definition.scopes)) return undefined;
    if (typeof args !== "object" || args === null || Array.isArray(args)) return undefined;
    const era =
      hasOnly(params, ["name", "arguments", "_meta"]) && eraOf(app, request, body, method, name);
    if (!era) return undefined;

    const traceparent = _meta?.traceparent ?? request.headers.get("traceparent");
    const exchange = { caller, traceparent, signal: () => request.signal };
    return callTool(app, tool, args, exchange).then((result) => {
      if (era === "modern") {
        result.resultType = "complete";
        result._meta = { ...result._meta, ...serverInfo };
      }
      return reply(JSON.stringify(result));
    });
  };
}

function hasOnly(params: object | undefined, keys: string[]): boolean {
  return Object.keys(params ?? {}).every((key) => keys.includes(key));
}

/** The era of a request whose shape, envelope and headers are all as they should be. */
function eraOf(
  app: App,
  { headers }: Request,
  body: unknown,
  method: string,
  name: string | null = null,
): "modern" | "legacy" | undefined {
  const version = headers.get("mcp-protocol-version") ?? undefined;
  const { kind } = classifyInboundRequest({
    httpMethod: "POST",
    protocolVersionHeader: version,
    body,
  });
  if (kind === "modern") {
    const named = headers.get("mcp-method") === method && headers.get("mcp-name") === name;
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
