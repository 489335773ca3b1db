// Mostly bare clients, since the SDK's would hide the very requests and replies that are under test.
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { onTestFinished, vi } from "vitest";
import { FORMS, message, messagesOf, wire } from "../../runtime/wire.js";

const clientInfo = { name: "test", version: "1" };
const HANDSHAKE = { protocolVersion: "2025-11-25", capabilities: {}, clientInfo };

export const eras = ["modern", "legacy"];
export const tokenOf = (user) => `token-of-${user}-0123456789abcdef`;
export const textOf = (result) => result.content.map((block) => block.text).join("\n");
export const until = (check) => vi.waitUntil(check, { timeout: 30_000, interval: 20 });
export const times = (count, work) => Promise.all(Array.from({ length: count }, (_, i) => work(i)));

/** A promise that the test settles: `gate.open()`. */
export function gate() {
  let open;
  const promise = new Promise((resolve) => (open = resolve));
  return Object.assign(promise, { open });
}

function withToolCalls(client) {
  /** Gives a tool's result, and throws on a protocol error. */
  async function call(name, args = {}, { params, ...options } = {}) {
    const reply = await client.rpc("tools/call", { name, arguments: args, ...params }, options);
    if (!reply?.result) throw new Error(JSON.stringify(reply));
    return reply.result;
  }
  /** Gives a tool's output without any notice, and throws on any error. */
  async function output(...args) {
    const result = await call(...args);
    if (result.isError) throw new Error(textOf(result));
    const { _notice, ...fields } = result.structuredContent;
    return fields;
  }
  return { ...client, call, output, text: async (...args) => textOf(await call(...args)) };
}

/** Options are those of `wire`: era, capabilities, id, token, headers, body and signal. */
export function httpClient(server, user) {
  const post = (method, params, options) =>
    fetch(server.url, wire(method, params, { token: tokenOf(user), ...options }));
  return withToolCalls({
    server,
    user,
    post,
    rpc: async (...args) => (await messagesOf(await post(...args))).at(-1),
    status: async (path) => (await fetch(new URL(path, server.url))).status,
    as: (other) => httpClient(server, other),
  });
}

/** A legacy client's handshake. Gives the options for its later requests. */
export async function initialize({ post }) {
  const response = await post("initialize", HANDSHAKE, { era: "legacy", id: 0 });
  await response.text();
  const session = response.headers.get("mcp-session-id") ?? undefined;
  return { era: "legacy", headers: { "mcp-session-id": session } };
}

/** The SDK's client, with forms. Its requests go to the servers of `clients` in turn. */
export async function sdkClient(clients, era, answer) {
  const mode = era === "modern" ? { pin: "2026-07-28" } : "legacy";
  const client = new Client(clientInfo, { capabilities: FORMS, versionNegotiation: { mode } });
  onTestFinished(() => client.close());
  const questions = [];
  client.setRequestHandler(
    "elicitation/create",
    ({ params }) => (questions.push(params), answer()),
  );
  let turn = 0;
  const [{ server, user }] = clients;
  await client.connect(
    new StreamableHTTPClientTransport(new URL(server.url), {
      fetch: (_url, init) => fetch(clients[turn++ % clients.length].server.url, init),
      requestInit: { headers: { authorization: `Bearer ${tokenOf(user)}` } },
    }),
  );
  return { questions, call: (name, args) => client.callTool({ name, arguments: args }) };
}

/** `messages()` parses all that the server has written to stdout, so anything else there throws. */
export async function stdioClient(server, era) {
  let stdout = "";
  let lastId = 0;
  server.child.stdout.setEncoding("utf8").on("data", (data) => (stdout += data));
  const lines = () => stdout.split("\n").slice(0, -1);
  const send = (value) => server.child.stdin.write(`${JSON.stringify(value)}\n`);
  const messages = () => lines().map((line) => JSON.parse(line));
  function rpc(method, params, { id = ++lastId, ...options } = {}) {
    send(message(method, params, { era, id, ...options }));
    return until(() => messages().find((each) => each.id === id && !each.method));
  }
  if (era === "legacy") {
    await rpc("initialize", HANDSHAKE);
    send({ jsonrpc: "2.0", method: "notifications/initialized" });
  }
  return withToolCalls({ server, rpc, send, messages });
}
