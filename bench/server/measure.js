// Starts a built contender, loads it over loopback, and asks it what that has cost.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { closeSync, openSync, readFileSync } from "node:fs";
import { Agent } from "node:http";
import { connect } from "node:net";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { connectClients, exchange, stdioOpening } from "./clients.js";

const CONNECTIONS = 16;
const probe = fileURLToPath(new URL("probe.cjs", import.meta.url));

/** Without a `command`, it is Node's. Any other must answer the probe's question itself. */
function launch({ root, command, args, env }, port, pipes) {
  const log = openSync(join(root, "server.log"), "w");
  const child = spawn(command ?? process.execPath, command ? args : ["-r", probe, ...args], {
    cwd: root,
    env: { HOME: root, NODE_ENV: "production", PORT: String(port), ...env },
    stdio: [pipes ?? "ignore", pipes ?? log, log, "ipc"],
  });
  closeSync(log);
  const exited = once(child, "exit");
  const ask = async (question) => (child.send(question), (await once(child, "message"))[0]);
  const cpu = () => ask("usage").then((used) => used.userCPUTime + used.systemCPUTime);
  const stop = () => (child.kill("SIGKILL"), exited);
  return { child, ask, cpu, stop };
}

export async function startHttp(built, port) {
  const server = launch(built, port);
  for (let tries = 0; ; tries++) {
    const socket = connect(port, "127.0.0.1");
    const isUp = await once(socket, "connect").then(
      () => socket.destroy(),
      () => false,
    );
    if (isUp) return { ...server, port, clients: {} };
    if (tries > 600 || server.child.exitCode !== null) {
      await server.stop();
      throw new Error(readFileSync(join(built.root, "server.log"), "utf8"));
    }
    await sleep(100);
  }
}

/** Keeps every connection busy until `seconds` have passed or `calls` were made. */
export async function load(server, workload, { seconds = Infinity, calls = Infinity }) {
  const agent = new Agent({ keepAlive: true });
  const { era } = workload;
  const clients = (server.clients[era] ??= await connectClients(server.port, era));
  const times = [];
  const before = await server.cpu();
  const began = performance.now();
  let turn = 0;
  async function connection() {
    for (let at = began; at - began < seconds * 1000 && turn < calls; at = performance.now()) {
      await exchange(clients[turn++ % clients.length], agent, workload);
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

/** From spawn to the reply to `tools/list`, and the CPU time and peak memory by then. */
export async function coldStart(built, era, toolCount) {
  const began = performance.now();
  const { child, ask, stop } = launch(built, 0, "pipe");
  const lines = createInterface(child.stdout)[Symbol.asyncIterator]();
  try {
    let line;
    for (const message of stdioOpening(era)) {
      child.stdin.write(`${JSON.stringify(message)}\n`);
      if (message.id !== undefined) line = (await lines.next()).value;
    }
    const ms = performance.now() - began;
    if (JSON.parse(line ?? "{}").result?.tools.length !== toolCount) {
      throw new Error(`Wrong reply: ${line}`);
    }
    const { maxRSS, userCPUTime, systemCPUTime } = await ask("usage");
    return { ms, cpuMs: (userCPUTime + systemCPUTime) / 1000, megabytes: maxRSS / 1024 };
  } finally {
    await stop();
  }
}
