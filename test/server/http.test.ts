// `routes` and `authenticate` of src/server.ts, and the paths of a mounted handler.
import { bearerAuth } from "hono/bearer-auth";
import { describe, expect, it } from "vitest";
import { replica, textOf, tokens, tool } from "../runtime/support.js";
import { wire } from "../runtime/wire.js";

function routes(app, { services }) {
  app.use(async (c, next) => (services.seen?.push(c.req.path), next()));
  app.post("/hooks/mail", bearerAuth({ token: "hook" }), async (c) => c.json(await c.req.json()));
  app.get("/metrics", (c) => c.text("up 1"));
  app.get("/tickets/:id", (c) => c.notFound());
  app.get("/broken", () => Promise.reject(new Error("password hunter2")));
  app.all("/mcp", (c) => c.text("shadow"));
  app.get("/healthz", (c) => c.text("shadow"));
}
const tools = [tool("read", () => "worked")];
const hook = (body) => ({ method: "POST", headers: { authorization: "Bearer hook" }, body });

describe("routes", () => {
  it("bring their own auth, and get the size limit and masking", async () => {
    const { fetch, logs } = await replica({
      server: { routes },
      env: { MCP_MAX_BODY_BYTES: "100" },
    });
    expect(await (await fetch("/hooks/mail", hook('{"a":1}'))).json()).toEqual({ a: 1 });
    expect((await fetch("/hooks/mail", { method: "POST", body: "{}" })).status).toBe(401);
    expect((await fetch("/hooks/mail", hook("1".repeat(101)))).status).toBe(413);
    for (const body of ["{", ""]) expect((await fetch("/hooks/mail", hook(body))).status).toBe(400);
    const broken = await fetch("/broken");
    const { error } = await broken.json();
    expect([broken.status, error]).toEqual([500, expect.stringContaining(logs.at(-1).error_id)]);
    expect(error).not.toContain("hunter2");
    expect((await fetch("/nothing")).status).toBe(404);
  });

  it("have a throw masked and logged even if it is no Error", async () => {
    const routes = (app) => app.get("/broken", () => Promise.reject({ message: "hunter2" }));
    const { fetch, logs } = await replica({ server: { routes } });
    const broken = await fetch("/broken");
    const { error } = await broken.json();
    expect([broken.status, error]).toEqual([500, expect.stringContaining(logs.at(-1).error_id)]);
    expect(error).not.toContain("hunter2");
  });

  it("are found by their whole path, also one for every method", async () => {
    const env = { MCP_PUBLIC_URL: "https://example.com/api/mcp" };
    const routes = (app) => app.all("/api/hook", (c) => c.text("hooked"));
    const { fetch } = await replica({ server: { routes }, env });
    expect(await (await fetch("/api/hook")).text()).toBe("hooked");
  });

  it("cannot shadow ours, or see their requests", async () => {
    const services = { seen: [] };
    const { fetch, call, logs } = await replica({ server: { routes }, tools, services });
    expect(textOf(await call())).toBe("worked");
    expect((await fetch("/mcp")).status).toBe(405);
    expect(await (await fetch("/healthz")).json()).toEqual({ status: "ok" });
    expect(services.seen).toEqual([]);
    expect(logs.filter(({ level }) => level === "warn").map(({ path }) => path)).toEqual([
      "/mcp",
      "/healthz",
    ]);
  });

  it("answer at a bare address, but not at a name that was not allowed", async () => {
    const { fetch } = await replica({ server: { routes } });
    const statusAt = async (path, host) => (await fetch(path, { headers: { host } })).status;
    expect(await statusAt("/metrics", "10.1.2.3:3000")).toBe(200);
    expect(await statusAt("/metrics", "rebound.example")).toBe(403);
    expect(await statusAt("/mcp", "10.1.2.3:3000")).toBe(403);
  });
});

describe("a mounted handler", () => {
  const call = wire("tools/call", { name: "work" }, { token: tokens.ann });

  it.each(["/", "/mcp", "/api/mcp", "/a/b/assistant"])("serves MCP at %s", async (path) => {
    const { fetch } = await replica({ server: { routes }, tools, isMounted: true });
    expect(await (await fetch(path, call)).text()).toContain("worked");
    expect((await fetch(path, wire("tools/list", {}))).status).toBe(401);
    const atAddress = { ...call, headers: { ...call.headers, host: "10.1.2.3" } };
    expect((await fetch(path, atAddress)).status).toBe(403);
  });

  it.each([
    ["middleware", (app) => app.use(bearerAuth({ token: "hook" }))],
    ["a fallback", (app) => app.all("*", (c) => c.text("Nothing here.", 400))],
  ])("is not shadowed by %s for every path", async (_, forEveryPath) => {
    const routes = (app) => forEveryPath(app).post("/hook", (c) => c.text("hooked"));
    const { fetch } = await replica({ server: { routes }, tools, isMounted: true });
    for (const path of ["/", "/assistant"]) {
      expect(await (await fetch(path, call)).text()).toContain("worked");
    }
    expect(await (await fetch("/hook", call)).text()).not.toMatch(/worked|hooked/);
  });

  it("serves the other routes with and without the public URL's prefix", async () => {
    const env = { MCP_PUBLIC_URL: "https://example.com/api/mcp" };
    const { fetch } = await replica({ server: { routes }, env, isMounted: true });
    for (const path of ["/api/metrics", "/metrics", "/api/readyz", "/readyz"]) {
      expect((await fetch(path)).status, path).toBe(200);
    }
    expect((await fetch("/api/tickets/1")).status).toBe(404);
  });
});

describe("authenticate", () => {
  const whoami = tool("read", (_, ctx) => ({
    user: ctx.user,
    canWrite: ctx.auth.has("write"),
    headers: [...ctx.request.headers.keys()].filter((name) => /^(x-|cookie|auth)/.test(name)),
  }));
  const withAuth = (authenticate) =>
    replica({
      server: { authenticate },
      tools: [whoami],
      env: { MCP_AUTH: "custom", MCP_SCOPE_IMPLIES: "admin=write" },
    });
  const headers = { "x-api-key": "key-0123456789", "x-tenant": "a", cookie: "c=1" };

  it("names the user, and keeps the headers that it read from tools", async () => {
    const { call } = await withAuth(
      ({ headers }) => headers.get("X-Api-Key") && { user: "cy", scopes: ["admin"] },
    );
    expect(JSON.parse(textOf(await call({}, { headers })))).toEqual({
      user: "cy",
      canWrite: true,
      headers: ["x-tenant"],
    });
  });

  it("counts all headers as read once it has looked through them", async () => {
    const { call } = await withAuth(({ headers }) => ({
      user: Object.fromEntries(headers)["x-tenant"],
    }));
    expect(JSON.parse(textOf(await call({}, { headers }))).headers).toEqual([]);
  });

  it.each([
    [() => undefined, 401],
    [() => null, 401],
    [() => true, 503],
    [() => ({ user: undefined }), 503],
    [() => ({ user: "cy", scopes: "admin" }), 503],
    [({ headers }) => Promise.reject(new Error(`no row for ${headers.get("x-api-key")}`)), 503],
  ])("gives no access for %s", async (authenticate, status) => {
    const { post, logs } = await withAuth(authenticate);
    expect((await post("tools/list", {}, { headers })).status).toBe(status);
    expect(JSON.stringify(logs)).not.toContain(headers["x-api-key"]);
  });

  it("must be there when MCP_AUTH is custom", async () => {
    await expect(withAuth(undefined)).rejects.toThrow(/must define authenticate/);
  });
});
