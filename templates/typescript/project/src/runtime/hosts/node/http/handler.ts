import { StartupError } from "../../../api/errors.js";
import { refuse, toResponse } from "../../../http/replies.js";
import type { Routes } from "../../../http/routes.js";
import { publicUrlOf, settings, type HttpSettings } from "../../../http/settings.js";
import { open, type Opened } from "../../open.js";
import { routesOf } from "../../web/routes.js";
import { loadEnvFile } from "../env-file.js";
import { nodeHost, reportFailedStart, type Wiring } from "../wiring.js";

/** The whole server, for another app to mount. It owns no port, signal or process. */
export interface Handler {
  /**
   * On a host that freezes between requests, pass an object with its `waitUntil` as the second or
   * third argument. Tasks then go on after their reply.
   */
  fetch(request: Request, ...hostArguments: unknown[]): Promise<Response>;
  /** Lets the calls in flight finish, and closes the store and your services. */
  close(): Promise<void>;
}

interface Started {
  opened: Opened<HttpSettings>;
  routes: Routes;
}

/** It starts with its first request, since frameworks import their routes while they build. */
export function createHandler(wiring: Wiring): Handler {
  let starting: Promise<Started | undefined> | undefined;
  let unanswered = 0;

  function started(): Promise<Started | undefined> {
    return (starting ??= start(wiring).catch((error: unknown) => {
      reportFailedStart(wiring, error);
      starting = undefined; // The store may be back for the next request.
      return undefined;
    }));
  }

  return {
    async fetch(request, ...hostArguments) {
      const server = await started();
      if (!server) return refuse(503, "The server cannot start. Its log has the reason.");
      const { inFlight } = server.opened.protocol.engine;
      if (inFlight.closing) return refuse(503, "The server is shutting down. Retry.");
      unanswered++;
      try {
        return toResponse(await server.routes.fetch(request));
      } finally {
        unanswered--;
        hostArguments.find(hasWaitUntil)?.waitUntil(inFlight.presentWorkEnded());
      }
    },
    async close() {
      const server = await starting;
      if (!server) return;
      const { opened, routes } = server;
      const { inFlight, settings: limits } = opened.protocol.engine;
      routes.draining = true;
      await inFlight.drain(
        limits.MCP_DRAIN_SECONDS * 1000,
        () => unanswered > 0 || routes.isBusy(),
      );
      await routes.close();
      await opened.close();
    },
  };
}

async function start(wiring: Wiring): Promise<Started> {
  loadEnvFile(wiring.root);
  const { project } = await wiring.project();
  const opened = await open({ ...nodeHost(wiring, project, "http"), transportSettings: settings });
  try {
    const http = opened.transportSettings;
    if (http.MCP_AUTH === "none" && !http.MCP_ALLOW_UNAUTHENTICATED) {
      throw new StartupError(
        "MCP_AUTH is none, and a mounted handler cannot know who can reach it. Choose a kind of auth, or set MCP_ALLOW_UNAUTHENTICATED=true if the app that mounts it authenticates.",
      );
    }
    const routes = await routesOf(opened, publicUrlOf(http, http.PORT), { isMounted: true });
    return { opened, routes };
  } catch (error) {
    await opened.close();
    throw error;
  }
}

function hasWaitUntil(value: unknown): value is { waitUntil(work: Promise<void>): void } {
  return typeof (value as { waitUntil?: unknown } | undefined)?.waitUntil === "function";
}
