import { spawn } from "node:child_process";
import { once } from "node:events";
import { appendFileSync, copyFileSync } from "node:fs";
import { join } from "node:path";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { onTestFinished, vi } from "vitest";
import { scratch } from "../support/cli.js";
import { build, generate } from "../support/project.js";
import { messagesOf, wire } from "./wire.js";

export const TOKEN = "a-token-for-the-tests";
export const patiently = { timeout: 30_000, interval: 20 };

/** The default project plus the fixture tools, built. Gives its entry. */
export async function buildFixture(edit = () => {}) {
  const root = await generate();
  copyFileSync(new URL("fixtures/tools.ts", import.meta.url), join(root, "src/tools/fixtures.ts"));
  appendFileSync(join(root, "src/tools/index.ts"), 'export * from "./fixtures.js";\n');
  edit(root);
  return build(root);
}

const environment = (env) => ({
  HOME: scratch(),
  PORT: "0",
  MCP_AUTH_TOKENS: `ann:${TOKEN}`,
  MCP_DRAIN_DELAY_SECONDS: "0",
  NODE_OPTIONS: "--max-old-space-size=256",
  ...env,
});

/** Starts a server from a foreign folder, and kills it when the test ends. */
export function launch(entry, args, env) {
  const child = spawn(process.execPath, [entry, ...args], {
    cwd: scratch(),
    env: environment(env),
  });
  onTestFinished(() => void child.kill("SIGKILL"));
  const server = {
    child,
    stdout: "",
    stderr: "",
    exited: once(child, "close").then(([code]) => code),
  };
  for (const stream of ["stdout", "stderr"])
    child[stream].on("data", (data) => (server[stream] += data));
  child.stdin.on("error", () => {});
  server.logged = (text) => vi.waitUntil(() => server.stderr.includes(text), patiently);
  server.send = (message) => child.stdin.write(`${JSON.stringify(message)}\n`);
  server.reply = (id) =>
    vi.waitUntil(() => {
      const lines = server.stdout.split("\n").slice(0, -1);
      return lines.map((line) => JSON.parse(line)).find((message) => message.id === id);
    }, patiently);
  return server;
}

export async function launchHttp(entry, env) {
  const server = launch(entry, ["http"], env);
  await server.logged('"listening"');
  const { url, port } = JSON.parse(server.stderr.match(/.*"listening".*/)[0]);
  const post = (method, params, options) =>
    fetch(url, wire(method, params, { token: TOKEN, ...options }));
  const call = async (name, args, options) =>
    (await messagesOf(await post("tools/call", { name, arguments: args }, options))).at(-1).result;
  return Object.assign(server, { url, port, post, call });
}

export function newClient(era) {
  const mode = era === "modern" ? { pin: "2026-07-28" } : "legacy";
  const client = new Client({ name: "test", version: "1" }, { versionNegotiation: { mode } });
  onTestFinished(() => client.close());
  return client;
}

/** The SDK's client on a real transport, with the server's log. */
export async function connect(entry, transport, era, env) {
  const client = newClient(era);
  if (transport === "http") {
    const server = await launchHttp(entry, env);
    const requestInit = { headers: { authorization: `Bearer ${TOKEN}` } };
    await client.connect(new StreamableHTTPClientTransport(new URL(server.url), { requestInit }));
    return { client, logged: server.logged };
  }
  let log = "";
  const stdio = new StdioClientTransport({
    command: process.execPath,
    args: [entry],
    env: environment(env),
    stderr: "pipe",
  });
  stdio.stderr.on("data", (data) => (log += data));
  await client.connect(stdio);
  return { client, logged: (text) => vi.waitUntil(() => log.includes(text), patiently) };
}
