import { setTimeout as sleep } from "node:timers/promises";
import type { App } from "../app.js";
import { stackOf } from "../log.js";
import { createAuthenticator } from "./auth.js";
import { createEndpoint } from "./endpoint.js";
import { Origins } from "./origins.js";
import { refuse, type Reply } from "./replies.js";
import type { HttpSettings } from "./settings.js";

const METADATA = "/.well-known/oauth-protected-resource";
const READY_WITHIN_MS = 3000;

/** The whole HTTP surface, on web-standard requests. Only listen.ts knows Node's server. */
export interface Routes {
  fetch(request: Request): Promise<Reply>;
  /** Set at shutdown, to fail readiness. */
  draining: boolean;
  close(): Promise<void>;
}

export async function createRoutes(
  app: App,
  settings: HttpSettings,
  publicUrl: URL,
): Promise<Routes> {
  const auth = await createAuthenticator(app, settings, publicUrl);
  const endpoint = createEndpoint(app, auth.metadata?.url);
  const origins = new Origins(publicUrl, settings.MCP_ALLOWED_ORIGINS);

  async function isReady(): Promise<boolean> {
    try {
      const checks = Promise.all([app.services.ready?.(), app.store.ping()]);
      const [ready] = await Promise.race([checks, sleep(READY_WITHIN_MS, [false])]);
      return ready !== false;
    } catch (error) {
      app.log.warn({ error: stackOf(error) }, "not ready");
      return false;
    }
  }

  async function route(request: Request): Promise<Reply> {
    const path = /^\w+:\/\/[^/]*([^?#]*?)\/?(?:[?#]|$)/.exec(request.url)?.[1];
    // Probes come with the pod's address as their Host, and no token.
    if (path === "/healthz") return Response.json({ status: "ok" });
    if (path === "/readyz") {
      const ready = !routes.draining && (await isReady());
      return Response.json({ status: ready ? "ok" : "unavailable" }, { status: ready ? 200 : 503 });
    }

    const early = origins.refusal(request) ?? origins.preflight(request);
    if (early) return early;
    if (auth.metadata && (path === METADATA + publicUrl.pathname || path === METADATA)) {
      return Response.json(auth.metadata.document);
    }
    if (path !== "/mcp" && path !== publicUrl.pathname) return refuse(404, "Not found. Use /mcp.");
    if (request.method !== "POST") return refuse(405, "Method not allowed.");

    const caller = await auth.identify(request);
    return caller instanceof Response ? caller : endpoint.post(request, caller);
  }

  const routes: Routes = {
    draining: false,
    close: endpoint.close,
    async fetch(request) {
      try {
        return origins.withCors(request, await route(request));
      } catch (error) {
        app.log.error({ error: stackOf(error) }, "request failed");
        return refuse(500, "Internal server error", -32603);
      }
    },
  };
  return routes;
}
