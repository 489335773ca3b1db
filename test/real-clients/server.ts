import { spawn } from "node:child_process";
import { once } from "node:events";
import { appendFileSync, copyFileSync } from "node:fs";
import { createServer, request as forward } from "node:http";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { text } from "node:stream/consumers";
import { fileURLToPath } from "node:url";
import { build, generate } from "../support/project.js";

const TOKEN = "a-token-for-the-tests-0123456789";
const fixture = (name) => fileURLToPath(new URL(`fixtures/${name}`, import.meta.url));

/** The default project plus the probe tools, built. Gives its entry. */
export async function buildServer() {
  const root = await generate([], "shop");
  copyFileSync(fixture("tools.ts"), join(root, "src/tools/probes.ts"));
  appendFileSync(join(root, "src/tools/index.ts"), 'export * from "./probes.js";\n');
  return build(root);
}

const settingsFor = (folder) => ({
  PROBE_DIR: folder,
  MCP_STORE_URL: `sqlite:${join(folder, "store.db")}`,
  MCP_JOB_WAIT_SECONDS: "3",
});

/** Each of these gives the server as a client's config names it. */
export const transports = {
  stdio: async ({ entry, era, folder }) => ({
    command: process.execPath,
    args: [fixture("relay.js"), entry, era],
    env: settingsFor(folder),
  }),
  http: startReplicas,
};

/** Two replicas behind a balancer that records each request, and sends it to the other one. */
async function startReplicas({ entry, era, folder, onEnd }) {
  const balancer = createServer().listen(0, "127.0.0.1");
  await once(balancer, "listening");
  onEnd(() => balancer.close().closeAllConnections());
  const url = `http://127.0.0.1:${balancer.address().port}/mcp`;
  const env = {
    ...settingsFor(folder),
    HOME: folder,
    PORT: "0",
    MCP_PUBLIC_URL: url,
    MCP_AUTH_TOKENS: `ann:${TOKEN}`,
  };
  const ports = [await startReplica(entry, env, onEnd), await startReplica(entry, env, onEnd)];

  let turn = 0;
  balancer.on("request", async (request, response) => {
    const { method, headers, url: path } = request;
    const sent = await text(request);
    const body = sent ? JSON.parse(sent) : undefined;
    appendFileSync(join(folder, "requests"), `${JSON.stringify({ method, headers, body })}\n`);
    // A client takes the legacy era only from a server that does not know the modern one.
    if (era === "legacy" && body?.method === "server/discover")
      return response.writeHead(400).end();

    const port = ports[turn++ % 2];
    const upstream = forward({ host: "127.0.0.1", port, method, path, headers }, (reply) => {
      response.writeHead(reply.statusCode, reply.headers).flushHeaders();
      reply.pipe(response);
    });
    upstream.on("error", () => response.destroy()).end(sent);
    response.on("close", () => upstream.destroy());
  });
  return { url, headers: { authorization: `Bearer ${TOKEN}` } };
}

function startReplica(entry, env, onEnd) {
  const child = spawn(process.execPath, [entry, "http"], { cwd: env.HOME, env });
  onEnd(() => child.kill("SIGKILL"));
  const log = [];
  return new Promise((resolve, reject) => {
    createInterface(child.stderr).on("line", (line) => {
      log.push(line);
      if (line.includes('"listening"')) resolve(JSON.parse(line).port);
    });
    child.on("close", () => reject(new Error(`A replica did not start:\n${log.join("\n")}`)));
  });
}
