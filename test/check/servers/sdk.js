// A server on the official SDK that follows a generated project's settings. Its first argument
// names a fault, and it records each start and call in events.jsonl in its working directory.
import { appendFileSync } from "node:fs";
import { serve } from "@hono/node-server";
import { createMcpHandler, McpServer } from "@modelcontextprotocol/server";
import { serveStdio, StdioServerTransport } from "@modelcontextprotocol/server/stdio";
import { createRemoteJWKSet, jwtVerify } from "jose";
import { z } from "zod";

const [fault, transport] = process.argv.slice(2);
const { env, pid } = process;
const record = (event) =>
  appendFileSync(
    "events.jsonl",
    `${JSON.stringify({ event, pid, transport, store: env.MCP_STORE_URL })}\n`,
  );

record("start");
if (fault === "crash" || env.MCP_STORE_URL?.includes("down")) {
  console.error("\x1b[31mcannot open\x1b[0m the ledger\x07");
  process.exit(3);
}

if (env.MCP_STORE_URL?.includes("lossy") && env.MCP_STORE_ALLOW_LOSS !== "true") {
  console.error("Redis can lose records. To accept that, set MCP_STORE_ALLOW_LOSS=true.");
  process.exit(1);
}

function factory({ era } = {}) {
  const server = new McpServer({ name: "notes", version: "1.0.0" });
  const extra = fault === "uneven" && era === "legacy" ? ["old_notes"] : [];
  for (const name of ["list_notes", "erase_notes", ...extra]) {
    const annotations = { readOnlyHint: true };
    server.registerTool(name, { description: name, inputSchema: z.object({}), annotations }, () => {
      record(name);
      return { isError: fault === "tool-error", content: [{ type: "text", text: "no notebook" }] };
    });
  }
  return server;
}

async function allowed(request) {
  const token = request.headers.get("authorization")?.slice("Bearer ".length);
  if (env.MCP_AUTH !== "oauth") return env.MCP_AUTH_TOKENS?.split(":")[1] === token;
  const issuer = env.MCP_OAUTH_ISSUER;
  const metadata = await (await fetch(`${issuer}/.well-known/oauth-authorization-server`)).json();
  const keys = createRemoteJWKSet(new URL(metadata.jwks_uri));
  const audience = fault === "audience" ? "https://other.example/mcp" : env.MCP_PUBLIC_URL;
  return jwtVerify(token, keys, { issuer, audience }).catch(() => false);
}

if (transport === "http") {
  const handler = createMcpHandler(factory);
  const fetch = async (request) =>
    (await allowed(request)) ? handler.fetch(request) : new Response(null, { status: 401 });
  serve({ fetch, port: Number(env.PORT), hostname: env.MCP_HOST });
} else if (fault === "connect") {
  await factory().connect(new StdioServerTransport());
} else {
  serveStdio(factory);
}
