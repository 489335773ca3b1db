// Bare HTTP, since the SDK's client would hide the very retries and drops that are under test.
import { Agent, request } from "node:http";
import { text } from "node:stream/consumers";
import { tokenOf } from "./replica.js";

const agent = new Agent({ keepAlive: true });
const MODERN = "2026-07-28";

/** Gives the JSON-RPC reply, and throws if there is none. `era` is legacy, modern or tasks. */
export async function rpc({ port }, method, params, options = {}) {
  const {
    user = "ann",
    era = "modern",
    signal,
    accept = "application/json, text/event-stream",
  } = options;
  const headers = {
    authorization: `Bearer ${tokenOf(user)}`,
    accept,
    "content-type": "application/json",
    "mcp-protocol-version": era === "legacy" ? "2025-11-25" : MODERN,
  };
  if (era !== "legacy") {
    const name = params.name ?? params.taskId ?? params.uri;
    Object.assign(headers, { "mcp-method": method }, name && { "mcp-name": name });
    const extensions = era === "tasks" ? { "io.modelcontextprotocol/tasks": {} } : {};
    const _meta = {
      ...params._meta,
      "io.modelcontextprotocol/protocolVersion": MODERN,
      "io.modelcontextprotocol/clientInfo": { name: "harness", version: "1" },
      "io.modelcontextprotocol/clientCapabilities": { extensions },
    };
    params = { ...params, _meta };
  }
  const response = await new Promise((resolve, reject) => {
    const target = { host: "127.0.0.1", port, path: "/mcp", method: "POST" };
    request({ ...target, headers, agent, signal }, resolve)
      .on("error", reject)
      .end(JSON.stringify({ jsonrpc: "2.0", id: 1, method, params }));
  });
  const body = await text(response);
  if (response.statusCode >= 500) throw new Error(`HTTP ${response.statusCode}: ${body}`);
  const isStream = response.headers["content-type"]?.startsWith("text/event-stream");
  return JSON.parse(isStream ? body.match(/(?<=^data: ).+/gm).at(-1) : body);
}

/** Gives a tool's result, and throws on a protocol error. */
export async function call(target, name, args, options) {
  const { result, error } = await rpc(
    target,
    "tools/call",
    { name, arguments: args, _meta: options?.meta },
    options,
  );
  if (error) throw new Error(JSON.stringify(error));
  return result;
}

/** Gives a tool's output, and throws on any error. */
export async function output(target, name, args, options) {
  const result = await call(target, name, args, options);
  if (result.isError) throw new Error(result.content[0].text);
  const { _notice, ...structured } = result.structuredContent ?? {};
  return result.structuredContent ? structured : result.content[0].text;
}

/** Runs `work(0)` to `work(count - 1)`, at most `width` at a time. */
export async function inParallel(count, width, work) {
  let next = 0;
  const lane = async () => {
    while (next < count) await work(next++);
  };
  await Promise.all(Array.from({ length: width }, lane));
}
