// The Worker checks who is calling, and serves every route but the MCP endpoint. That one runs in
// the caller's object: a Worker's work is cut 30 seconds after its reply, and an object's is not.
import type { Engine } from "../../engine/engine.js";
import { stackOf } from "../../engine/text.js";
import type { Endpoint } from "../../http/endpoint.js";
import { ExpiringCache } from "../../http/oauth/cache.js";
import { refuse, toResponse } from "../../http/replies.js";
import type { Routes } from "../../http/routes.js";
import { isLoopback, publicUrlOf } from "../../http/settings.js";
import { Scope } from "../../store/scope.js";
import { routesOf } from "../web/routes.js";
import { withHandover } from "./handover.js";
import {
  cannotStart,
  logStrayErrors,
  openOnWorkers,
  stubOf,
  type Bindings,
  type Wiring,
} from "./wiring.js";

const ADDRESS_HEADER = "cf-connecting-ip";
const MAX_HOSTNAMES = 16;

export function createWorker(wiring: Wiring): ExportedHandler<Bindings> {
  logStrayErrors();
  // Each name that the Worker is reached by keeps its routes, and with them its rate limits.
  const started = new ExpiringCache<Routes>(MAX_HOSTNAMES);

  return {
    async fetch(request, bindings) {
      // Cloudflare sends a Worker only the names that its owner has routed to it. Local workerd
      // takes any name, but over plain HTTP, and so keeps the guard against DNS rebinding.
      const url = new URL(request.url);
      const isDeployed = url.protocol === "https:" && !process.env.MCP_PUBLIC_URL;
      const hostname = isDeployed ? url.hostname : undefined;
      let routes = started.get(hostname ?? "");
      if (!routes) {
        try {
          routes = await start(wiring, bindings, hostname);
          started.set(hostname ?? "", routes, Infinity);
        } catch (error) {
          return cannotStart(wiring, error);
        }
      }
      const address = request.headers.get(ADDRESS_HEADER) ?? undefined;
      return toResponse(await routes.fetch(asSent(request, address), { address }));
    },
  };
}

async function start(wiring: Wiring, bindings: Bindings, hostname?: string): Promise<Routes> {
  const opened = await openOnWorkers(wiring, bindings, { hostname });
  const { transportSettings: http, protocol } = opened;
  try {
    return await routesOf(opened, publicUrlOf(http, http.PORT), {
      endpoint: (_, metadataUrl) => toCallersObject(protocol.engine, bindings, metadataUrl),
    });
  } catch (error) {
    await opened.close();
    throw error;
  }
}

function toCallersObject(
  { store, settings, log }: Engine,
  bindings: Bindings,
  resourceMetadataUrl?: string,
): Endpoint {
  return {
    async post(request, caller) {
      const object = stubOf(bindings, settings, new Scope(store, caller.user).id);
      try {
        return await object.fetch(withHandover(request, { caller, resourceMetadataUrl }));
      } catch (error) {
        log.error({ user: caller.user, error: stackOf(error) }, "object failed");
        return refuse(503, "The server was interrupted. Retry, with the same idempotency key.");
      }
    },
    open: 0,
    async close() {},
  };
}

/** Local workerd adds the address even for this machine, which MCP_AUTH=none takes for a proxy. */
function asSent(request: Request, address?: string): Request {
  if (!address || !isLoopback(address)) return request;
  const headers = new Headers(request.headers);
  headers.delete(ADDRESS_HEADER);
  return new Request(request, { headers });
}
