import {
  createMcpHandler,
  INVALID_REQUEST,
  isJsonContentType,
  readRequestBody,
} from "@modelcontextprotocol/server";
import type { App } from "../app.js";
import type { Caller } from "../call/call.js";
import type { Tool } from "../catalogue.js";
import { clip, idOf, overLimit } from "../limits.js";
import { createServer } from "../server.js";
import { directAnswers } from "./direct.js";
import { clipRefusal, HEARTBEAT_MS, keepAlive, refuse, type Reply } from "./replies.js";

export interface Endpoint {
  post(request: Request, caller: Caller): Promise<Reply>;
  close(): Promise<void>;
}

/** POST /mcp for a known caller: reads the body within its limits, and has it answered. */
export function createEndpoint(app: App, resourceMetadataUrl?: string): Endpoint {
  const { settings } = app;
  const answerDirectly = directAnswers(app);
  // The SDK hands `authInfo` to the factory as it is, so it carries what the factory needs.
  type Extra = { caller: Caller; body: unknown };
  const handler = createMcpHandler(
    ({ authInfo }) => {
      const { caller, body } = authInfo!.extra as Extra;
      return createServer(app, caller, toolsFor(app, body));
    },
    {
      legacy: settings.MCP_LEGACY === "serve" ? "stateless" : "reject",
      keepAliveMs: HEARTBEAT_MS,
      onerror: (error) => app.log.debug(clip(error.message)),
    },
  );

  async function viaSdk(request: Request, caller: Caller, body: unknown): Promise<Reply> {
    const extra: Extra = { caller, body };
    const authInfo = { token: "", clientId: caller.user, scopes: [], resourceMetadataUrl, extra };
    return clipRefusal(await handler.fetch(request, { parsedBody: body, authInfo }));
  }

  return {
    close: handler.close,
    async post(request, caller) {
      if (!isJsonContentType(request.headers.get("content-type"))) {
        return refuse(415, "Unsupported Media Type: Content-Type must be application/json");
      }
      const max = settings.MCP_MAX_BODY_BYTES;
      let body: unknown;
      try {
        const text = await readBody(request, max);
        if (text === undefined) return refuse(413, `The request is larger than ${max} bytes.`);
        body = JSON.parse(text);
      } catch {
        // The SDK has the right refusal for a body that is no JSON, and an empty one gets it too.
        const { url, method, headers } = request;
        return viaSdk(new Request(url, { method, headers }), caller, undefined);
      }
      const problem = overLimit(body, settings);
      if (problem) return refuse(400, problem, INVALID_REQUEST, idOf(body));

      const reply = answerDirectly(request, caller, body) ?? viaSdk(request, caller, body);
      return request.headers.get("accept")?.includes("text/event-stream")
        ? keepAlive(reply)
        : reply;
    },
  };
}

async function readBody(request: Request, maxBytes: number): Promise<string | undefined> {
  // A declared length is enforced by the listener, and spares us a stream.
  if (Number(request.headers.get("content-length") ?? NaN) <= maxBytes) return request.text();
  const read = await readRequestBody(request, maxBytes);
  return read.tooLarge ? undefined : read.text;
}

/** The tools that a body needs. Never chosen by the Mcp-Name header, which legacy leaves unchecked. */
function toolsFor(app: App, body: unknown): Iterable<Tool> {
  const needed = new Set<Tool>();
  for (const message of Array.isArray(body) ? body : [body]) {
    if (message?.method === "tools/list") return app.tools.values();
    const tool = message?.method === "tools/call" && app.tools.get(message.params?.name);
    if (tool) needed.add(tool);
  }
  return needed;
}
