import { describe, expect, it, vi } from "vitest";
import { breakable, replica, textOf, tokens, tool } from "./support.js";

const whoami = tool("read", (_, ctx) => ({
  user: ctx.user,
  ...ctx.auth,
  all: JSON.stringify(ctx),
}));
const tools = [whoami];

describe("the door", () => {
  it("takes its host from MCP_PUBLIC_URL", async () => {
    const { post } = await replica({ tools, env: { MCP_PUBLIC_URL: "https://mcp.example.com/" } });
    expect((await post("tools/list")).status).toBe(200);
    expect((await post("tools/list", {}, { headers: { host: "example.com" } })).status).toBe(403);
  });

  it("answers probes for any host without a token, and is ready only when all is", async () => {
    const ready = vi.fn(async () => {});
    const { fetch, store, routes } = await replica({ store: breakable(), services: { ready } });
    const status = async (path) =>
      (await fetch(path, { headers: { host: "pod.internal" } })).status;
    expect(await status("/readyz")).toBe(200);
    ready.mockResolvedValueOnce(false).mockRejectedValueOnce(new Error("no database"));
    expect([await status("/readyz"), await status("/readyz")]).toEqual([503, 503]);
    store.down = true;
    expect([await status("/healthz"), await status("/readyz")]).toEqual([200, 503]);
    store.down = false;
    routes.draining = true;
    expect(await status("/readyz")).toBe(503);
  });

  it("sends CORS headers to listed origins only", async () => {
    const { fetch, post } = await replica({
      tools,
      env: { MCP_ALLOWED_ORIGINS: "https://App.example/" },
    });
    const allowed = (response) => response.headers.get("access-control-allow-origin");
    const headers = { origin: "https://app.example" };
    const preflight = await fetch("/mcp", { method: "OPTIONS", headers });
    expect([preflight.status, allowed(preflight)]).toEqual([204, headers.origin]);
    expect(allowed(await post("tools/call", { name: "work" }, { headers }))).toBe(headers.origin);
    expect(
      allowed(await post("tools/list", {}, { headers: { origin: "http://localhost:5173" } })),
    ).toBe(null);
    expect(
      (await post("tools/list", {}, { headers: { origin: "https://app.example:444" } })).status,
    ).toBe(403);
  });

  it("puts cache hints on lists, and can refuse legacy clients", async () => {
    const { rpc } = await replica({ tools, env: { MCP_LEGACY: "Reject" } });
    expect((await rpc("tools/list")).result).toMatchObject({
      ttlMs: 60_000,
      cacheScope: "private",
    });
    for (const method of ["tools/call", "tools/list"]) {
      const { error } = await rpc(method, { name: "work" }, { era: "legacy" });
      expect(error.data.supported).toEqual(["2026-07-28"]);
    }
  });
});

describe("tokens and scopes", () => {
  it("take the user from the token, which tools never see", async () => {
    const { post, call } = await replica({ tools });
    for (const token of [undefined, "wrong", `${tokens.ann}x`]) {
      const response = await post("tools/list", {}, { token });
      expect(response.status).toBe(401);
      expect(response.headers.get("www-authenticate")).toMatch(/^Bearer /);
    }
    const seen = textOf(await call({}, { user: "bo" }));
    expect(JSON.parse(seen)).toMatchObject({ user: "bo", subject: "bo", scopes: [] });
    expect(seen).not.toContain(tokens.bo);
  });
});

it.each([
  [{ PORT: "http", MCP_RATE_LIMIT: "-1" }, /MCP_RATE_LIMIT: .*\n {2}PORT: /],
  [{ MCP_AUTH: "basic" }, /MCP_AUTH: .*"token"\|"oauth"\|.*"none"/],
  [{ MCP_AUTH_TOKENS: "a:s3cret,b:s3cret" }, /listed twice/],
  [{ MCP_AUTH_TOKENS: "," }, /MCP_AUTH_TOKENS: is needed/],
  [{ MCP_AUTH: "none", MCP_HOST: "0.0.0.0" }, /MCP_ALLOW_UNAUTHENTICATED/],
  [{ MCP_AUTH: "oauth" }, /MCP_OAUTH_ISSUER: is needed/],
  [{ MCP_AUTH: "oauth", MCP_OAUTH_ISSUER: "http://id.example" }, /must use https/],
  [
    { MCP_AUTH: "oauth", MCP_OAUTH_ISSUER: "https://id.example", MCP_HOST: "::" },
    /MCP_PUBLIC_URL: is needed/,
  ],
  [{ MCP_ALLOWED_HOSTS: "*" }, /MCP_ALLOWED_HOSTS/],
  [{ MCP_ALLOWED_ORIGINS: "*" }, /MCP_ALLOWED_ORIGINS/],
])("names a bad setting, without its value: %o", async (env, expected) => {
  const { message } = await replica({ env }).catch((error) => error);
  expect(message).toMatch(expected);
  expect(message).not.toContain("s3cret");
});

it.each([
  ["WARNING", "warn"],
  ["trace", "trace"],
  ["fatal", "fatal"],
])("takes another program's LOG_LEVEL=%s as %s", async (LOG_LEVEL, level) => {
  expect((await replica({ env: { LOG_LEVEL } })).engine.settings.LOG_LEVEL).toBe(level);
});

describe("who may come in", () => {
  const list = async ({ post }, headers) => post("tools/list", {}, { headers });

  it("a listed host or origin, of any scheme; a refusal is logged with its setting", async () => {
    const server = await replica({
      env: {
        MCP_PUBLIC_URL: "https://mcp.example.com/mcp",
        MCP_ALLOWED_HOSTS: "Shop.internal:3000, 10.0.0.7",
        MCP_ALLOWED_ORIGINS: "chrome-extension://abcdefgh,tauri://localhost/",
      },
    });
    expect((await list(server, { host: "shop.internal:3000" })).status).toBe(200);
    for (const origin of ["chrome-extension://abcdefgh", "tauri://localhost"]) {
      const response = await list(server, { origin });
      expect([response.status, response.headers.get("access-control-allow-origin")]).toEqual([
        200,
        origin,
      ]);
    }
    for (const headers of [
      { host: "other.internal" },
      { origin: "chrome-extension://other" },
      { origin: "null" },
    ]) {
      expect((await list(server, headers)).status).toBe(403);
      const setting = headers.host ? "MCP_ALLOWED_HOSTS" : "MCP_ALLOWED_ORIGINS";
      expect(server.logs.at(-1)).toMatchObject({ ...headers, setting });
    }
  });

  it("without auth, those who come through a gateway, once that is allowed", async () => {
    const server = await replica({ env: { MCP_AUTH: "none", MCP_ALLOW_UNAUTHENTICATED: "true" } });
    expect((await list(server, { "x-forwarded-for": "203.0.113.7" })).status).toBe(200);
  });
});
