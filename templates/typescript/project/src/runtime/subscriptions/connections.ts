import { INVALID_PARAMS, ProtocolError, type McpServer } from "@modelcontextprotocol/server";
import type { Caller } from "../engine/client.js";
import type { Engine } from "../engine/engine.js";
import { UserRequest } from "../engine/request.js";
import type { Era } from "../mcp/peer.js";
import { Listener } from "./listener.js";

const MAX_URIS = 10_000;

/** Over stdio, or in a test: sends the caller's news down the connection. */
export function connect(engine: Engine, { server }: McpServer, caller: Caller, era: Era): void {
  // In the modern era the SDK keeps the subscriptions, and drops what none of them asks for.
  const subscribed = new Set<string>();
  if (era === "legacy") {
    server.setRequestHandler("resources/subscribe", ({ params }) => {
      if (subscribed.size >= MAX_URIS) {
        throw new ProtocolError(
          INVALID_PARAMS,
          `At most ${MAX_URIS} resources can be subscribed to.`,
        );
      }
      subscribed.add(params.uri);
      return {};
    });
    server.setRequestHandler("resources/unsubscribe", ({ params }) => {
      subscribed.delete(params.uri);
      return {};
    });
  }

  const listener = new Listener(new UserRequest(engine, caller, {}, "method", "subscription"));
  listener.tell = (event) => {
    if (event.kind !== "resource_updated") server.sendResourceListChanged().catch(ignore);
    else if (era === "modern" || subscribed.has(event.uri)) {
      server.sendResourceUpdated({ uri: event.uri }).catch(ignore);
    }
  };
  server.onclose = () => listener.stop();
}

/** A notification fails only when the connection has closed. */
function ignore(): void {}
