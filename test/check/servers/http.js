import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { onTestFinished } from "vitest";
import { answer, correct } from "./plain.js";

const metadataPath = "/.well-known/oauth-protected-resource/mcp";

const guarded = {
  checksHost: true,
  checksOrigin: true,
  otherMethods: 405,
  headers: () => ({}),
  /** With a `token`, these make it an OAuth resource. */
  challenge: (origin) => `Bearer resource_metadata="${origin}${metadataPath}"`,
  metadata: (origin) => ({ resource: `${origin}/mcp`, authorization_servers: [origin] }),
};

/** Runs the plain server on loopback, with `changes`, until the test ends. */
export async function listen(changes = {}) {
  const server = { ...correct, ...guarded, ...changes };
  const requests = [];
  const http = createServer(async (request, response) => {
    const { method, url, headers } = request;
    const body = await text(request).catch(() => "");
    const message = body ? JSON.parse(body) : undefined;
    requests.push({ method, url, headers, message });
    const send = (status, value, extra) => {
      const type = { "content-type": "application/json" };
      response.writeHead(status, { ...type, ...server.headers(message, headers), ...extra });
      response.end(JSON.stringify(value));
    };
    if (server.intercept?.(request, response, message)) return;
    if (server.checksHost && `http://${headers.host}` !== origin) return send(403);
    if (server.checksOrigin && headers.origin) return send(403);
    if (url === metadataPath && server.metadata) return send(200, server.metadata(origin));
    if (url === "/.well-known/oauth-authorization-server" && server.metadata) {
      return send(200, {
        issuer: origin,
        authorization_endpoint: `${origin}/authorize`,
        token_endpoint: `${origin}/token`,
        registration_endpoint: `${origin}/register`,
        code_challenge_methods_supported: ["S256"],
        ...server.issuer,
      });
    }
    if (url === "/readyz" && server.unready) return send(503);
    if (url !== "/mcp") return send(404);
    if (server.token && headers.authorization !== `Bearer ${server.token}`) {
      return send(401, undefined, { "www-authenticate": server.challenge(origin) });
    }
    if (method !== "POST") return send(server.otherMethods);
    if (message.id === undefined || !message.method) return send(202);
    if (
      server.needsVersion &&
      message.method !== "initialize" &&
      !headers["mcp-protocol-version"]
    ) {
      return send(400);
    }
    const reply = answer(server, message);
    if (!reply) return;
    const full = { jsonrpc: "2.0", id: message.id, ...reply };
    if (!server.streams) return send(reply.error ? (server.errorStatus ?? 400) : 200, full);
    // The stream is left open: the reply is what ends the wait.
    response.writeHead(reply.error ? 400 : 200, { "content-type": "text/event-stream" });
    response.write(`: hello\r\nid: 1\r\ndata:\r\n\r\ndata: ${JSON.stringify(full)}\r\n\r\n`);
  });
  await once(http.listen(0, "127.0.0.1"), "listening");
  const origin = `http://127.0.0.1:${http.address().port}`;
  const close = () => http.close().closeAllConnections();
  onTestFinished(close);
  return { origin, url: `${origin}/mcp`, requests, close };
}
