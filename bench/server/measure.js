// Starts a built contender and loads it over loopback, verifying every reply.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { openSync, readFileSync } from "node:fs";
import { Agent, request } from "node:http";
import { connect } from "node:net";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { TOKEN } from "./contenders.js";

export const CONNECTIONS = 16;
const probe = fileURLToPath(new URL("probe.cjs", import.meta.url));
const clientInfo = { name: "bench", version: "1" };
const envelope = {
  "io.modelcontextprotocol/protocolVersion": "2026-07-28",
  "io.modelcontextprotocol/clientInfo": clientInfo,
  "io.modelcontextprotocol/clientCapabilities": {},
};
let sent = 0;

function launch({ root, args, env }, port, pipes) {
  const log = openSync(join(root, "server.log"), "w");
  const child = spawn(process.execPath, ["--require", probe, ...args], {
    cwd: root,
    env: { HOME: root, NODE_ENV: "production", PORT: String(port), ...env },
    stdio: [pipes ?? "ignore", pipes ?? log, log, "ipc"],
  });
  const usage = async () => (child.send("?"), (await once(child, "message"))[0]);
  const cpu = () => usage().then(({ userCPUTime, systemCPUTime }) => userCPUTime + systemCPUTime);
  const stop = () => (child.kill("SIGKILL"), once(child, "exit"));
  return { child, usage, cpu, stop };
}

export async function startHttp(built, port) {
  const server = launch(built, port);
  for (let tries = 0; ; tries++) {
    const socket = connect(port, "127.0.0.1");
    if (
      await once(socket, "connect").then(
        () => socket.destroy(),
        () => false,
      )
    )
      return { ...server, port };
    if (tries > 300 || server.child.exitCode !== null)
      throw new Error(readFileSync(join(built.root, "server.log"), "utf8"));
    await sleep(100);
  }
}

async function post({ port, session }, agent, era, method, params, id = ++sent) {
  const modern = era === "modern";
  const headers = {
    authorization: `Bearer ${TOKEN}`,
    "content-type": "application/json",
    accept: "application/json, text/event-stream",
    "mcp-protocol-version": modern ? "2026-07-28" : "2025-11-25",
    ...(modern && { "mcp-method": method }),
    ...(modern && params.name && { "mcp-name": params.name }),
    ...(session && { "mcp-session-id": session }),
  };
  const body = {
    jsonrpc: "2.0",
    id: id ?? undefined,
    method,
    params: modern ? { ...params, _meta: { ...params._meta, ...envelope } } : params,
  };
  return new Promise((resolve, reject) => {
    const options = { host: "127.0.0.1", port, path: "/mcp", method: "POST", headers, agent };
    request(options, (response) => {
      let text = "";
      response.setEncoding("utf8").on("data", (chunk) => (text += chunk));
      response.on("end", () => resolve({ id, text, headers: response.headers }));
    })
      .on("error", reject)
      .end(JSON.stringify(body));
  });
}

async function exchange(server, agent, { era, kind, count }) {
  const query = `query-${sent}`;
  const args = kind === "write" ? { query, idempotency_key: `benchmark-${sent}` } : { query };
  const { id, text } = await (kind === "list"
    ? post(server, agent, era, "tools/list", {})
    : post(server, agent, era, "tools/call", {
        name: kind === "write" ? "tool_1" : "tool_0",
        arguments: args,
        _meta: kind === "read with progress token" ? { progressToken: sent } : undefined,
      }));
  const reply = JSON.parse(text.startsWith("{") ? text : (/^data: (.+)$/m.exec(text)?.[1] ?? "{}"));
  const { tools, isError, content } = reply.result ?? { isError: true };
  const right =
    kind === "list"
      ? tools?.length === count
      : !isError && content[0].text === JSON.stringify({ query, limit: 20 });
  if (!right || reply.id !== id) throw new Error(`Wrong reply: ${text.slice(0, 500)}`);
}

/** Keeps every connection busy until `seconds` have passed or `maxCalls` were made. */
export async function load(server, workload, seconds, maxCalls = Infinity) {
  const agent = new Agent({ keepAlive: true });
  if (workload.era === "legacy" && !server.session) {
    const hello = { protocolVersion: "2025-11-25", capabilities: {}, clientInfo };
    server.session = (await post(server, agent, "legacy", "initialize", hello)).headers[
      "mcp-session-id"
    ];
    await post(server, agent, "legacy", "notifications/initialized", {}, null);
  }
  const times = [];
  const before = await server.cpu();
  const began = performance.now();
  async function connection() {
    for (
      let at = began;
      at - began < seconds * 1000 && times.length < maxCalls;
      at = performance.now()
    ) {
      await exchange(server, agent, workload);
      times.push(performance.now() - at);
    }
  }
  await Promise.all(Array.from({ length: CONNECTIONS }, connection));
  const elapsed = performance.now() - began;
  const after = await server.cpu();
  agent.destroy();
  return {
    calls: times.length,
    cpu: (after - before) / times.length,
    perSecond: (times.length / elapsed) * 1000,
    p99: times.sort((a, b) => a - b)[Math.floor(times.length * 0.99)],
  };
}

/**
 * CPU per call of servers that take short turns, so that a drift in the machine's speed hits all
 * alike. What a server spends between its turns, on collecting garbage, counts too.
 */
export async function inTurns(sides, turns, callsPerTurn) {
  const spent = () => Promise.all(sides.map(({ server }) => server.cpu()));
  const samples = sides.map(() => []);
  const before = await spent();
  for (let turn = 0; turn < turns; turn++) {
    for (const [index, side] of sides.entries()) {
      samples[index].push(await load(side.server, side, Infinity, callsPerTurn));
    }
  }
  return (await spent()).map((after, index) => {
    const calls = samples[index].reduce((sum, sample) => sum + sample.calls, 0);
    return samples[index].map((sample) => ({ ...sample, cpu: (after - before[index]) / calls }));
  });
}

/** From spawn to the reply to `tools/list`, and the peak resident memory by then. */
export async function coldStart(built) {
  const began = performance.now();
  const { child, usage, stop } = launch(built, 0, "pipe");
  child.stdin.write(
    `${JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/list", params: { _meta: envelope } })}\n`,
  );
  const [line] = await once(createInterface(child.stdout), "line");
  const ms = performance.now() - began;
  if (JSON.parse(line).result?.tools.length !== 9) throw new Error(`Wrong reply: ${line}`);
  const megabytes = (await usage()).maxRSS / 1024;
  await stop();
  return { ms, megabytes };
}
