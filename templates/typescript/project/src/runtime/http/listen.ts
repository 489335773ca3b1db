import { once } from "node:events";
import { createServer, type IncomingMessage, type Server, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { getRequestListener } from "@hono/node-server";
import { RESPONSE_ALREADY_SENT } from "@hono/node-server/utils/response";
import type { App } from "../app.js";
import { StartupError } from "../errors.js";
import { refuse } from "./replies.js";
import { createRoutes } from "./routes.js";
import { isLoopback, publicUrlOf, type HttpSettings } from "./settings.js";

export { settings } from "./settings.js";

/** All open requests together may be this many times MCP_MAX_BODY_BYTES. */
const BODIES_IN_FLIGHT = 32;
/** What an open request counts as at least, which caps their number too. */
const MIN_REQUEST_BYTES = 8192;

export async function serve(
  app: App,
  settings: HttpSettings,
  stop: Promise<string>,
): Promise<number> {
  const server = await listen(settings);
  const { port } = server.address() as AddressInfo;
  const publicUrl = publicUrlOf(settings, port);
  const maxBody = app.settings.MCP_MAX_BODY_BYTES;
  const maxBytes = BODIES_IN_FLIGHT * Math.max(maxBody, 1024 * 1024);
  const starting = createRoutes(app, settings, publicUrl);
  let bytesInFlight = 0;
  let unanswered = 0;

  function admit({ method, headers, socket }: IncomingMessage, outgoing: ServerResponse): boolean {
    if (method !== "POST") return true;
    const declared = Number(headers["content-length"] ?? maxBody);
    let bytes = Math.max(MIN_REQUEST_BYTES, Math.min(declared, maxBody));
    if (bytesInFlight + bytes > maxBytes) return false;
    bytesInFlight += bytes;
    function release(): void {
      bytesInFlight -= bytes;
      bytes = 0;
      socket.off("close", release);
    }
    outgoing.on("close", release);
    // A pipelined response that is still queued when its socket dies emits no "close".
    socket.setMaxListeners(0).on("close", release);
    return true;
  }

  const listener = getRequestListener(
    async (request, node) => {
      const outgoing = node.outgoing as ServerResponse;
      if (app.work.closing) return refuse(503, "The server is shutting down. Retry.");
      if (!admit(node.incoming as IncomingMessage, outgoing)) {
        return refuse(503, "The server has too many requests in flight. Retry in a moment.");
      }
      unanswered++;
      const routes = await starting;
      const reply = await routes.fetch(request);
      unanswered--;
      // So that a proxy does not send its next request down a connection that is about to close.
      if (routes.draining) outgoing.setHeader("connection", "close");
      if (typeof reply !== "string") return reply;
      const headers = {
        "content-type": "application/json",
        "content-length": Buffer.byteLength(reply),
      };
      outgoing.writeHead(200, headers).end(reply);
      return RESPONSE_ALREADY_SENT;
    },
    { overrideGlobalObjects: false },
  );
  server.on("request", listener);
  const routes = await starting;
  warnIfExposed(app, settings);
  app.log.info({ url: publicUrl.href, port, auth: settings.MCP_AUTH }, "listening");

  const signal = await stop;
  app.log.info({ signal }, "draining");
  routes.draining = true;
  if (signal === "SIGTERM") await sleep(settings.MCP_DRAIN_DELAY_SECONDS * 1000);
  const closed = new Promise((resolve) => server.close(resolve));
  setInterval(() => server.closeIdleConnections(), 50);
  // A connection that was just accepted has yet to bring its request.
  const deadline = Date.now() + app.settings.MCP_DRAIN_SECONDS * 1000;
  await Promise.race([closed, sleep(Math.min(1000, deadline - Date.now()))]);
  await app.work.drain(deadline - Date.now(), () => unanswered > 0);
  // Replies get a moment to leave. What is open after that is a subscription, which close() ends.
  await Promise.race([closed, sleep(1000)]);
  await routes.close();
  await Promise.race([closed, sleep(200)]);
  return 0;
}

async function listen({ PORT, MCP_HOST, MCP_RECEIVE_SECONDS }: HttpSettings): Promise<Server> {
  const receiveMs = Math.ceil(MCP_RECEIVE_SECONDS * 1000);
  const server = createServer({
    headersTimeout: receiveMs,
    requestTimeout: receiveMs,
    connectionsCheckingInterval: 500,
    // Longer than proxies keep theirs, so that they never reuse a connection that we are closing.
    keepAliveTimeout: 65_000,
  });
  await once(server.listen(PORT, MCP_HOST), "listening").catch((error: NodeJS.ErrnoException) => {
    const reason =
      error.code === "EADDRINUSE" ? "it is in use. Set PORT to another" : error.message;
    throw new StartupError(`Cannot listen on port ${PORT} of ${MCP_HOST}: ${reason}.`);
  });
  return server;
}

function warnIfExposed({ log, settings: common }: App, settings: HttpSettings): void {
  if (isLoopback(settings.MCP_HOST)) return;
  if (/^memory:/i.test(common.MCP_STORE_URL)) {
    log.warn("The memory store is lost at a restart and not shared, so a retry may run twice.");
  }
  if (!settings.MCP_PUBLIC_URL)
    log.warn("Set MCP_PUBLIC_URL, or requests for your host name get 403.");
}
