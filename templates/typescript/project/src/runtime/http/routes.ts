import { INTERNAL_ERROR } from "@modelcontextprotocol/server";
import { Hono } from "hono";
import { cors } from "hono/cors";
import { getPathNoStrict } from "hono/utils/url";
import type { Config, FeatureServerParts } from "../api/context.js";
import type { Engine } from "../engine/engine.js";
import { readinessCheck } from "../engine/readiness.js";
import { Refusal } from "../engine/refusal.js";
import { methodLimit } from "../engine/serve.js";
import { clip, stackOf } from "../engine/text.js";
import type { Protocol } from "../mcp/protocol.js";
import type { AuthenticatorFactory, Connection } from "./auth.js";
import { createAuthenticator } from "./authenticators.js";
import { createEndpoint } from "./endpoint.js";
import { pathBelowMount } from "./mount.js";
import { originCheck } from "./origins.js";
import type { OwnRoutes } from "./own-routes.js";
import { refuse, toResponse, tooManyRequests, type Reply } from "./replies.js";
import type { ServerParts } from "./server-definition.js";
import type { HttpSettings } from "./settings.js";

const METADATA = "/.well-known/oauth-protected-resource";

export interface RouteOptions {
  config?: Config;
  env?: Record<string, string>;
  /** The kinds of auth that features add. */
  authenticators?: Record<string, AuthenticatorFactory>;
  /** Another app passes requests on, from a path that we may not know. */
  isMounted?: boolean;
  /** For a host that has a known caller's requests answered somewhere else. */
  endpoint?: typeof createEndpoint;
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

export function serverPartsOf({ services, log, additions }: Engine, config: Config): ServerParts {
  return { ...(additions.serverParts as FeatureServerParts), services, config, log };
}

export async function createRoutes(
  protocol: Protocol,
  settings: HttpSettings,
  publicUrl: URL,
  options: RouteOptions = {},
): Promise<Routes> {
  const { config = {} as Config, env = {}, authenticators, isMounted } = options;
  const { engine } = protocol;
  const serverParts = serverPartsOf(engine, config);
  const authParts = { engine, settings, publicUrl, env, serverParts };
  const auth = await createAuthenticator(authParts, authenticators);
  await auth.start?.();
  const endpoint = (options.endpoint ?? createEndpoint)(protocol, auth.metadata?.url);
  const disallowed = originCheck(publicUrl, settings);
  const isReady = readinessCheck(engine, auth.ready);
  const mcpPaths = [...new Set(["/mcp", publicUrl.pathname])];
  let authorsRoutes: OwnRoutes | undefined;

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

  function checkOrigin(
    request: Request,
    connection: Connection,
    allowsAddress?: boolean,
  ): Response | undefined {
    const found = disallowed(request, allowsAddress);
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

  const app = new Hono<{ Bindings: Connection }>({
    getPath: (request) => {
      const path = getPathNoStrict(request);
      return isMounted ? pathBelowMount(path, publicUrl) : path;
    },
  });
  // Probes come with the pod's address as their Host, and no token.
  app.get("/healthz", (c) => c.json({ status: "ok" }));
  app.get("/readyz", async (c) =>
    !routes.draining && (await isReady())
      ? c.json({ status: "ok" })
      : c.json({ status: "unavailable" }, 503),
  );
  app.use(async (c, next) => {
    // Whatever scrapes one of the author's routes, such as /metrics, also has an IP address as Host.
    const allowsAddress = authorsRoutes !== undefined && !isRuntimePath(c.req.path);
    return checkOrigin(c.req.raw, c.env, allowsAddress) ?? next();
  });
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
  if (metadata) {
    app.on("GET", [METADATA, METADATA + publicUrl.pathname], (c) => c.json(metadata.document));
  }
  auth.routes?.(app);

  async function serveMcp(request: Request, connection: Connection): Promise<Response> {
    if (request.method !== "POST") return refuse(405, "Method not allowed.");
    return toResponse(await postMcp(request, connection));
  }
  app.on("ALL", mcpPaths, (c) => serveMcp(c.req.raw, c.env));

  const runtimePaths = app.routes.map(({ path }) => path).filter((path) => path !== "/*");
  const isRuntimePath = (path: string): boolean => runtimePaths.includes(path);
  if (engine.server.routes) {
    const { ownRoutes } = await import("./own-routes.js");
    authorsRoutes = await ownRoutes(engine, serverParts, isRuntimePath, publicUrl, isMounted);
  }

  app.notFound(async ({ req, env: connection }) => {
    const request = (await authorsRoutes?.(req.raw)) ?? req.raw;
    if (request instanceof Response) return request;
    if (!isMounted) return refuse(404, `Not found. Use ${publicUrl.pathname}.`);
    // The app has sent this request here, so its path is the mount point itself.
    return checkOrigin(request, connection) ?? serveMcp(request, connection);
  });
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
