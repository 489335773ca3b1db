// Replicas in this process, on one store. `fetch` is replaced, so no test here opens a socket.
import { createHash } from "node:crypto";
import { onTestFinished, vi } from "vitest";
import { z } from "zod";
import { open } from "../../templates/typescript/project/src/runtime/hosts/open.js";
import { routesOf } from "../../templates/typescript/project/src/runtime/hosts/web/routes.js";
import { toResponse } from "../../templates/typescript/project/src/runtime/http/replies.js";
import { settings } from "../../templates/typescript/project/src/runtime/http/settings.js";
import { defineTool } from "../../templates/typescript/project/src/runtime/index.js";
import { login } from "../../templates/typescript/project/src/runtime/login/index.js";
import { memoryStore } from "../../templates/typescript/project/src/runtime/store/memory.js";
import { messagesOf, wire } from "../runtime/wire.js";

export const ORIGIN = "https://mcp.example";
export const RESOURCE = `${ORIGIN}/mcp`;
export const REDIRECT = "http://127.0.0.1:4000/callback";
export const VERIFIER = "v".repeat(43);
export const sha256 = (text) => createHash("sha256").update(text).digest("base64url");

const tool = (name, run, more) =>
  defineTool({ name, description: "For the tests.", effect: "read", run, ...more });
const tools = [
  tool("whoami", (_, { user, auth }) => ({ user, ...auth })),
  tool("guarded", () => ({}), { scopes: ["admin"] }),
  tool("provider", async (_, ctx) => ({ token: await ctx.providerToken() })),
];

export function answerFetchWith(handle) {
  vi.stubGlobal("fetch", async (url, init) => handle(new Request(url, init)));
  onTestFinished(() => void vi.unstubAllGlobals());
}

export function passMinutes(minutes) {
  const now = Date.now();
  vi.useFakeTimers({ toFake: ["Date"] });
  vi.setSystemTime(now + minutes * 60_000);
  onTestFinished(() => void vi.useRealTimers());
}

export async function replica(env, store = memoryStore()) {
  const lines = [];
  const write = (...parts) => void lines.push(JSON.stringify(parts));
  const log = { debug: write, info: write, warn: write, error: write, child: () => log };
  const opened = await open({
    project: {
      definitions: { server: {}, tools, resources: [], prompts: [] },
      features: [login],
      settings: z.object({}),
      positionals: [],
      createServices: async () => ({}),
    },
    info: { name: "notes", version: "1" },
    env: { MCP_PUBLIC_URL: RESOURCE, ...env },
    defaults: { MCP_STORE_URL: "memory:" },
    transportSettings: settings,
    createLogger: () => log,
    openStore: async () => store,
  });
  const url = new URL(opened.env.MCP_PUBLIC_URL);
  const routes = await routesOf(opened, url);
  const send = async (path, init) =>
    toResponse(await routes.fetch(new Request(new URL(path, url), init)));
  const post = (token, name = "whoami") => send(url, wire("tools/call", { name }, { token }));
  return {
    store,
    send,
    post,
    log: () => lines.join("\n"),
    status: async (token, name) => (await post(token, name)).status,
    async call(token, name) {
      const [{ result }] = await messagesOf(await post(token, name));
      return result.isError
        ? { error: result.content[0].text }
        : JSON.parse(result.content[0].text);
    },
  };
}

/** Drops the fields that a test has set to undefined. */
export const form = (fields) => new URLSearchParams(JSON.parse(JSON.stringify(fields)));

export function browser(server) {
  const cookies = new Map();
  async function go(url, { headers, ...init } = {}) {
    const cookie = [...cookies.values()].join("; ");
    const response = await server.send(url, { ...init, headers: { cookie, ...headers } });
    for (const line of response.headers.getSetCookie())
      cookies.set(line.split("=")[0], line.split(";")[0]);
    const location = response.headers.get("location");
    const { status } = response;
    const text = await response.text();
    return { status, headers: response.headers, text, to: location && new URL(location) };
  }
  const decide = (page, decision = "approve", headers = { origin: ORIGIN }) =>
    go(/action="([^"]+)"/.exec(page.text)[1], {
      method: "POST",
      headers,
      body: form({ form: /name="form" value="([^"]+)"/.exec(page.text)[1], decision }),
    });
  return { cookies, go, decide };
}

export async function register(server, metadata) {
  const body = JSON.stringify({ client_name: "Test", redirect_uris: [REDIRECT], ...metadata });
  const response = await server.send("/login/register", { method: "POST", body });
  return { status: response.status, ...(await response.json()) };
}

/** A client, and its user's browser. `provider.visit` plays the provider's own pages. */
export async function client(server, provider, metadata) {
  const id = typeof metadata === "string" ? metadata : (await register(server, metadata)).client_id;
  const tab = browser(server);
  const authorize = (changes) =>
    tab.go(
      `/login/authorize?${form({
        response_type: "code",
        client_id: id,
        redirect_uri: REDIRECT,
        state: "a b&c",
        code_challenge: sha256(VERIFIER),
        code_challenge_method: "S256",
        resource: RESOURCE,
        ...changes,
      })}`,
    );
  const callbackUrl = async (changes) =>
    provider.visit((await tab.decide(await authorize(changes))).to);
  const finish = async (changes) => tab.go(await callbackUrl(changes));
  const code = async (changes) => (await finish(changes)).to.searchParams.get("code");
  async function token(fields, at = server, headers = {}) {
    const body = form({ client_id: id, ...fields });
    const response = await at.send("/login/token", { method: "POST", body, headers });
    return { status: response.status, ...(await response.json()) };
  }
  const redeem = (code, changes, ...rest) =>
    token({ grant_type: "authorization_code", code, code_verifier: VERIFIER, ...changes }, ...rest);
  const refresh = ({ refresh_token }, at) =>
    token({ grant_type: "refresh_token", refresh_token }, at);
  const signIn = async (changes) => redeem(await code(changes));
  return { id, tab, authorize, callbackUrl, finish, code, token, redeem, refresh, signIn };
}

export const loginEnv = (provider, more) => ({
  MCP_AUTH: "login",
  MCP_LOGIN_PROVIDER: provider,
  MCP_LOGIN_CLIENT_ID: "the-app",
  MCP_LOGIN_CLIENT_SECRET: "the-app's-secret",
  MCP_LOGIN_ALLOW: "ann@corp.example",
  MCP_SECRET: "s".repeat(32),
  ...more,
});
