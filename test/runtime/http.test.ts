import { describe, expect, it, vi } from "vitest";
import { breakable, replica, textOf, tokens, tool } from "./support.js";
import { messagesOf } from "./wire.js";

const whoami = tool("read", (_, ctx) => ({
  user: ctx.user,
  ...ctx.auth,
  all: JSON.stringify(ctx),
}));
const tools = [whoami];

describe("the door", () => {
  it("refuses foreign hosts and origins, other methods and other paths", async () => {
    const { post, fetch } = await replica({ tools });
    const status = async (headers) => (await post("tools/list", {}, { headers })).status;
    expect(await status({ host: "evil.example" })).toBe(403);
    expect(await status({ origin: "https://evil.example" })).toBe(403);
    expect(await status({ origin: "null" })).toBe(403);
    expect(await status({ host: "localhost:3000" })).toBe(200);
    for (const method of ["GET", "DELETE", "OPTIONS"]) {
      const response = await fetch("/mcp", { method });
      expect([response.status, response.headers.get("allow")]).toEqual([405, "POST"]);
    }
    expect((await fetch("/other")).status).toBe(404);
  });

  it("takes its host from MCP_PUBLIC_URL", async () => {
    const { post } = await replica({ tools, env: { MCP_PUBLIC_URL: "https://mcp.example.com/" } });
    expect((await post("tools/list")).status).toBe(200);
    expect((await post("tools/list", {}, { headers: { host: "example.com" } })).status).toBe(403);
  });

  it.each(["modern", "legacy"])("ignores session headers (%s)", async (era) => {
    const { post } = await replica({ tools });
    const response = await post("tools/list", {}, { era, headers: { "mcp-session-id": "old" } });
    expect([response.status, response.headers.get("mcp-session-id")]).toEqual([200, null]);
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

  it.each(["modern", "legacy"])(
    "give the 403 challenge, and follow implications (%s)",
    async (era) => {
      const tools = [{ ...whoami, scopes: ["orders:read"] }];
      const env = {
        MCP_TOKEN_SCOPES: "ann=admin",
        MCP_SCOPE_IMPLIES: "admin=orders:write, orders:write=orders:read admin",
      };
      const { post } = await replica({ tools, env });
      const [{ result }] = await messagesOf(await post("tools/call", { name: "work" }, { era }));
      expect(JSON.parse(textOf(result)).scopes).toEqual(["admin", "orders:write", "orders:read"]);

      const open = await replica({ tools, env: { MCP_AUTH: "none" } });
      for (const response of [
        await post("tools/call", { name: "work" }, { era, user: "bo" }),
        await open.post("tools/call", { name: "work" }, { era }),
      ]) {
        expect(response.status).toBe(403);
        expect(response.headers.get("www-authenticate")).toMatch(
          /insufficient_scope.*scope="orders:read"/,
        );
      }
    },
  );
});

it.each([
  [{ PORT: "http", MCP_RATE_LIMIT: "-1" }, /MCP_RATE_LIMIT: .*\n {2}PORT: /],
  [{ MCP_AUTH: "basic" }, /MCP_AUTH: .*"token"\|"oauth"\|.*"none"/],
  [{ MCP_AUTH_TOKENS: "s3cret" }, /MCP_AUTH_TOKENS: write user:token/],
  [{ MCP_AUTH_TOKENS: "a:s3cret,b:s3cret" }, /listed twice/],
  [{ MCP_AUTH_TOKENS: "," }, /MCP_AUTH_TOKENS: is needed/],
  [{ MCP_AUTH: "none", MCP_HOST: "0.0.0.0" }, /MCP_ALLOW_UNAUTHENTICATED/],
  [{ MCP_AUTH: "none", MCP_PUBLIC_URL: "https://a.example/mcp" }, /MCP_ALLOW_UNAUTHENTICATED/],
  [{ MCP_AUTH: "oauth" }, /MCP_OAUTH_ISSUER: is needed/],
  [{ MCP_AUTH: "oauth", MCP_OAUTH_ISSUER: "http://id.example" }, /must use https/],
  [
    { MCP_AUTH: "oauth", MCP_OAUTH_ISSUER: "https://id.example", MCP_HOST: "::" },
    /MCP_PUBLIC_URL: is needed/,
  ],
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

  it.each(["x-forwarded-for", "forwarded", "x-real-ip", "via", "cf-connecting-ip"])(
    "without auth, nobody who comes with %s",
    async (name) => {
      const open = await replica({ env: { MCP_AUTH: "none" } });
      expect((await list(open, { [name]: "203.0.113.7" })).status).toBe(403);
      expect((await list(open, {})).status).toBe(200);
      const behindGateway = await replica({
        env: { MCP_AUTH: "none", MCP_ALLOW_UNAUTHENTICATED: "true" },
      });
      expect((await list(behindGateway, { [name]: "203.0.113.7" })).status).toBe(200);
    },
  );

  it.each([
    [{ MCP_AUTH_TOKENS: "ann:1" }, "could be guessed"],
    [{ MCP_AUTH: "none", MCP_ALLOWED_HOSTS: "tunnel.example.com" }, "others can reach"],
    [{ MCP_ALLOWED_HOSTS: "*" }, "MCP_ALLOWED_HOSTS"],
  ])("nobody, if start-up finds %o", async (env, expected) => {
    await expect(replica({ env })).rejects.toThrow(expected);
  });
});
