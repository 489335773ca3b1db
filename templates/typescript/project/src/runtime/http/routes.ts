import { INTERNAL_ERROR } from "@modelcontextprotocol/server";
import { Hono } from "hono";
import { cors } from "hono/cors";
import { readinessCheck } from "../engine/readiness.js";
import { Refusal } from "../engine/refusal.js";
import { methodLimit } from "../engine/serve.js";
import { clip, stackOf } from "../engine/text.js";
import type { Protocol } from "../mcp/protocol.js";
import { createAuthenticator } from "./authenticators.js";
import { createEndpoint } from "./endpoint.js";
import { originCheck } from "./origins.js";
import { refuse, toResponse, tooManyRequests, type Reply } from "./replies.js";
import type { HttpSettings } from "./settings.js";

const METADATA = "/.well-known/oauth-protected-resource";

/** What the host knows of a request's connection. */
export interface Connection {
  /** The address of the other end, which behind a proxy is the proxy's. */
  address?: string;
}

/** The whole HTTP surface, on web-standard requests. */
export interface Routes {
  fetch(request: Request, connection?: Connection): Promise<Reply>;
  /** Set at shutdown, to fail readiness. */
  draining: boolean;
  /** Whether a reply is still to be finished. */
  isBusy(): boolean;
  close(): Promise<void>;
}

export async function createRoutes(
  protocol: Protocol,
  settings: HttpSettings,
  publicUrl: URL,
): Promise<Routes> {
  const { engine } = protocol;
  const auth = await createAuthenticator(engine, settings, publicUrl);
  const endpoint = createEndpoint(protocol, auth.metadata?.url);
  const disallowed = originCheck(publicUrl, settings);
  const isReady = readinessCheck(engine);
  const mcpPaths = [...new Set(["/mcp", publicUrl.pathname])];

  /** A 429 for an address that has been turned away too often. A valid token never gets it. */
  function overRateLimit({ address }: Connection): Response | undefined {
    const limit = engine.settings.MCP_RATE_LIMIT;
    try {
      if (limit > 0) engine.rateLimiter.spendHere(`refusals of ${address}`, methodLimit(limit));
      return undefined;
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      return tooManyRequests(error.message, error.retryAfterSeconds!);
    }
  }

  function checkOrigin({ headers }: Request, connection: Connection): Response | undefined {
    const found = disallowed(headers);
    if (!found) return undefined;
    const limited = overRateLimit(connection);
    if (limited) return limited;
    const { header, value, setting } = found;
    engine.log.warn(
      { [header.toLowerCase()]: clip(value), setting },
      `${header} refused. To allow it, add it to ${setting}.`,
    );
    return refuse(403, `This ${header} is not allowed.`);
  }

  async function postMcp(request: Request, connection: Connection): Promise<Reply> {
    const caller = await auth.identify(request);
    if (!(caller instanceof Response)) return endpoint.post(request, caller);
    return overRateLimit(connection) ?? caller;
  }

  function failed(error: unknown): Response {
    engine.log.error({ error: stackOf(error) }, "request failed");
    return refuse(500, "Internal server error", INTERNAL_ERROR);
  }

  const app = new Hono<{ Bindings: Connection }>({ strict: false });
  // Probes come with the pod's address as their Host, and no token.
  app.get("/healthz", (c) => c.json({ status: "ok" }));
  app.get("/readyz", async (c) =>
    !routes.draining && (await isReady())
      ? c.json({ status: "ok" })
      : c.json({ status: "unavailable" }, 503),
  );
  app.use(async (c, next) => checkOrigin(c.req.raw, c.env) ?? next());
  const allowCors = cors({
    origin: settings.MCP_ALLOWED_ORIGINS,
    allowMethods: ["GET", "POST"],
    exposeHeaders: ["www-authenticate", "retry-after", "mcp-session-id"],
    maxAge: 600,
  });
  app.use((c, next) =>
    settings.MCP_ALLOWED_ORIGINS.includes(c.req.header("origin") ?? "")
      ? allowCors(c, next)
      : next(),
  );
  const { metadata } = auth;
  if (metadata)
    app.on("GET", [METADATA, METADATA + publicUrl.pathname], (c) => c.json(metadata.document));
  app.on("POST", mcpPaths, async (c) => toResponse(await postMcp(c.req.raw, c.env)));
  app.on("ALL", mcpPaths, () => refuse(405, "Method not allowed."));
  app.notFound(() => refuse(404, `Not found. Use ${publicUrl.pathname}.`));
  app.onError(failed);

  const routes: Routes = {
    draining: false,
    isBusy: () => endpoint.open > 0,
    close: endpoint.close,
    async fetch(request, connection = {}) {
      // Nearly every request is a POST to /mcp from no browser. Those skip the router, for speed.
      const { method, url, headers } = request;
      const path = url.slice(url.indexOf("/", "https://".length));
      if (method !== "POST" || !mcpPaths.includes(path) || headers.has("origin")) {
        return app.fetch(request, connection);
      }
      return checkOrigin(request, connection) ?? postMcp(request, connection).catch(failed);
    },
  };
  return routes;
}
