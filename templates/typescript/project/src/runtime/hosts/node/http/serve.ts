import { once } from "node:events";
import { createServer, type IncomingMessage, type Server, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { getRequestListener } from "@hono/node-server";
import { RESPONSE_ALREADY_SENT } from "@hono/node-server/utils/response";
import { StartupError } from "../../../api/errors.js";
import type { Engine } from "../../../engine/engine.js";
import { refuse } from "../../../http/replies.js";
import type { Routes } from "../../../http/routes.js";
import { isLoopback, publicUrlOf, type HttpSettings } from "../../../http/settings.js";
import { sleep } from "../../../store/time.js";
import type { Opened } from "../../open.js";
import { routesOf } from "../../web/routes.js";
import { MemoryBudget } from "./budget.js";

export { settings } from "../../../http/settings.js";

/** A reply of this size may not leave at once, so it is kept off the heap and counted. */
const LARGE_REPLY_CHARS = 65_536;

export async function serve(opened: Opened<HttpSettings>, stop: Promise<string>): Promise<number> {
  const { engine } = opened.protocol;
  const settings = opened.transportSettings;
  const server = await listen(settings);
  const { port } = server.address() as AddressInfo;
  const publicUrl = publicUrlOf(settings, port);
  const starting = routesOf(opened, publicUrl);
  const budget = new MemoryBudget(engine.settings.MCP_MAX_BODY_BYTES);
  let unanswered = 0;

  async function respond(
    request: Request,
    incoming: IncomingMessage,
    outgoing: ServerResponse,
  ): Promise<Response> {
    if (engine.inFlight.closing) return refuse(503, "The server is shutting down. Retry.");
    if (!budget.admit(incoming, outgoing)) {
      return refuse(503, "The server has too many requests in flight. Retry in a moment.");
    }
    unanswered++;
    if (budget.isBackedUp && incoming.method === "POST") await budget.untilNotBackedUp();
    const routes = await starting;
    const reply = await routes.fetch(request, { address: incoming.socket.remoteAddress });
    unanswered--;
    // So that a proxy does not send its next request down a connection that is about to close.
    if (routes.draining) outgoing.setHeader("connection", "close");
    if (typeof reply !== "string") return reply;

    const isLarge = reply.length > LARGE_REPLY_CHARS;
    const headers = {
      "content-type": "application/json",
      "content-length": Buffer.byteLength(reply),
    };
    outgoing.writeHead(200, headers).end(isLarge ? Buffer.from(reply) : reply);
    if (isLarge) budget.check();
    return RESPONSE_ALREADY_SENT;
  }

  server.on(
    "request",
    getRequestListener(
      (request, node) =>
        respond(request, node.incoming as IncomingMessage, node.outgoing as ServerResponse),
      { overrideGlobalObjects: false },
    ),
  );
  const routes = await starting;
  warnIfExposed(engine, settings);
  engine.log.info({ url: publicUrl.href, port, auth: settings.MCP_AUTH }, "listening");

  const signal = await stop;
  engine.log.info({ signal }, "draining");
  routes.draining = true;
  if (signal === "SIGTERM") await sleep(settings.MCP_DRAIN_DELAY_SECONDS * 1000);
  await drain(server, engine, routes, () => unanswered > 0 || routes.isBusy());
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

async function drain(
  server: Server,
  engine: Engine,
  routes: Routes,
  isBusy: () => boolean,
): Promise<void> {
  const closed = new Promise((resolve) => server.close(resolve));
  setInterval(() => server.closeIdleConnections(), 50);
  // A connection that was just accepted has yet to bring its request.
  const deadline = Date.now() + engine.settings.MCP_DRAIN_SECONDS * 1000;
  await Promise.race([closed, sleep(Math.min(1000, deadline - Date.now()))]);
  await engine.inFlight.drain(deadline - Date.now(), isBusy);
  // Replies get a moment to leave. What is open after that is a subscription, which close() ends.
  await Promise.race([closed, sleep(1000)]);
  await routes.close();
  await Promise.race([closed, sleep(200)]);
}

function warnIfExposed({ log, settings: common }: Engine, settings: HttpSettings): void {
  if (isLoopback(settings.MCP_HOST)) return;
  if (/^memory:/i.test(common.MCP_STORE_URL)) {
    log.warn("The memory store is lost at a restart and not shared, so a retry may run twice.");
  }
  if (!settings.MCP_PUBLIC_URL) {
    log.warn("Set MCP_PUBLIC_URL, or requests for your host name get 403.");
  }
}
