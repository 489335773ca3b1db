import { z } from "zod";
import { readSettings } from "../../templates/typescript/project/src/runtime/engine/read-settings.js";
import { settings } from "../../templates/typescript/project/src/runtime/engine/settings.js";
import { createLogger } from "../../templates/typescript/project/src/runtime/hosts/log.js";
import { toResponse } from "../../templates/typescript/project/src/runtime/http/replies.js";
import { createRoutes } from "../../templates/typescript/project/src/runtime/http/routes.js";
import * as http from "../../templates/typescript/project/src/runtime/http/settings.js";
import { defineTool } from "../../templates/typescript/project/src/runtime/index.js";
import { protocolOf } from "../../templates/typescript/project/src/runtime/hosts/project.js";
import { memoryStore } from "../../templates/typescript/project/src/runtime/store/memory.js";
import { StoreUnavailable } from "../../templates/typescript/project/src/runtime/store/store.js";
import { messagesOf, wire } from "./wire.js";

export * from "../../templates/typescript/project/src/runtime/index.js";
export { eras, testClient } from "../../templates/typescript/project/src/runtime/testing.js";
export { createLogger, memoryStore, z };

export const KEY = { idempotency_key: "key-0001" };
export const tokens = { ann: "ann-token-0123456789", bo: "bo-token-0123456789" };
export const textOf = (result) => result.content.map((block) => block.text).join("\n");
export const never = () => new Promise(() => {});
export const aborted = (signal) =>
  new Promise((_, reject) => signal.addEventListener("abort", () => reject(signal.reason)));

export const tool = (effect, run, more = {}) =>
  defineTool({ name: "work", description: "Does the work.", effect, run, ...more });

/** A promise that the test settles: `gate.open()`. */
export function gate() {
  let open;
  const promise = new Promise((resolve) => (open = resolve));
  return Object.assign(promise, { open });
}

/** One replica's connection to a store. While `down`, nothing gets through. */
export function breakable(inner = memoryStore()) {
  const store = { ...inner, inner, down: false };
  for (const method of ["get", "list", "commit"]) {
    store[method] = (...args) =>
      store.down
        ? Promise.reject(new StoreUnavailable("db.internal is down"))
        : inner[method](...args);
  }
  return store;
}

/** The HTTP server without its socket. Replicas are several of these on one store. */
export async function replica({
  tools = [],
  resources = [],
  prompts = [],
  store = memoryStore(),
  env = {},
  services = {},
  server = {},
  identity,
  features = [],
  isMounted,
} = {}) {
  const [common, httpSettings] = readSettings([settings, http.settings], env, {
    MCP_STORE_URL: "memory:",
    MCP_STORE_NAMESPACE: "test",
    MCP_AUTH: "token",
    MCP_AUTH_TOKENS: `ann:${tokens.ann},bo:${tokens.bo}`,
  });
  const logs = [];
  const log = createLogger("info", (line) => logs.push(JSON.parse(line)));
  const info = { name: "test", version: "1.0.0" };
  const protocol = protocolOf(
    { definitions: { server, tools, resources, prompts }, features },
    { identity, info, settings: common, log, store, services },
  );
  const url = http.publicUrlOf(httpSettings, 3000);
  const routes = await createRoutes(protocol, httpSettings, url, {
    env,
    isMounted,
    authenticators: Object.assign({}, ...features.map((each) => each.authenticators)),
  });

  async function fetch(path, init = {}) {
    const headers = { host: url.host, ...init.headers };
    return toResponse(await routes.fetch(new Request(new URL(path, url), { ...init, headers })));
  }
  const post = (method, params, { user = "ann", ...options } = {}) =>
    fetch(url.pathname, wire(method, params, { token: tokens[user], ...options }));
  const rpc = async (...args) => (await messagesOf(await post(...args))).at(-1);
  const call = async (args = {}, { name = "work", params, ...options } = {}) =>
    (await rpc("tools/call", { name, arguments: args, ...params }, options)).result;
  return { engine: protocol.engine, routes, store, logs, fetch, post, rpc, call };
}
