// What is particular to Workers. contract.test.ts has the guarantees that every host shares.
import { once } from "node:events";
import { appendFileSync, copyFileSync, readFileSync } from "node:fs";
import { createServer, request } from "node:http";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { startIssuer } from "../../src/check/issuer.js";
import { signIn, startProvider } from "../../src/check/throwaway-login.js";
import { freePort } from "../../src/system/port.js";
import { httpClient, times, tokenOf, until } from "../contract/harness/clients.js";
import { Server } from "../contract/harness/server.js";
import { write } from "../generator/support.js";
import { scratch } from "../support/cli.js";
import { bundle, command, generate, lacksNode, node } from "./support.js";

const SERVER = `import { defineServer } from "./runtime/index.js";
export default defineServer({
  routes(app, { resourceUpdated }) {
    app.post("/hook", async (c) => c.json((await resourceUpdated("ann", await c.req.text())) ?? {}));
  },
  authenticate: ({ headers }) =>
    headers.get("x-key") === "open sesame" && { user: "zoë", scopes: ["admin"], claims: { city: "Århus" } },
});`;

const SERVICES = `export const createServices = async (_config, env) => ({
  async greeting() {
    await env.NOTES.put("greeting", "hello");
    return env.NOTES.get("greeting");
  },
});`;

/** The route is never reached. Local requests must keep their own host in spite of it. */
const OWN_CONFIG = `"kv_namespaces": [{ "binding": "NOTES" }],
  "routes": [{ "pattern": "routed.example", "custom_domain": true }]`;

const API = {
  openapi: "3.1.0",
  info: { title: "Pets", version: "1" },
  servers: [{ url: "http://127.0.0.1:1" }],
  security: [{ key: [] }],
  components: { securitySchemes: { key: { type: "http", scheme: "bearer" } } },
  paths: {
    "/pets": { get: { operationId: "listPets", responses: { 200: { description: "." } } } },
  },
};

/** fixture-index.ts makes such a request look as Cloudflare would pass it on. */
const asDeployed = { headers: { "x-deployed-at": "shop.example" } };

describe.skipIf(lacksNode())("in workerd", () => {
  const users = ["ann", "bo", "cy", "di", "ed", "flo"];
  let root, api, shared, imported;

  function serve(settings) {
    const HOME = scratch();
    const env = { HOME, PORT: "0", MCP_STORE_URL: `sqlite:${HOME}/store`, ...settings };
    return new Server([node, join(root, "scripts/serve.js")], env);
  }

  async function start(settings) {
    const server = serve(settings);
    onTestFinished(() => server.stop());
    return httpClient(await server.listen(), "ann");
  }

  /** For the kinds of auth whose tokens name the server's URL. */
  async function fixedUrl() {
    const PORT = String(await freePort());
    return { PORT, MCP_PUBLIC_URL: `http://127.0.0.1:${PORT}/mcp` };
  }

  const rowsOf = async (user) => (await fetch(`${shared.url}?inspect=${user}`)).json();
  const whoami = async (client, options) => JSON.parse(await client.text("whoami", {}, options));

  beforeAll(async () => {
    api = createServer((req, res) => res.end(JSON.stringify([req.headers.authorization.length])));
    await once(api.listen(0, "127.0.0.1"), "listening");

    root = await generate(["--auth", "login", "--with", "subscriptions"]);
    write(root, "pets.json", JSON.stringify(API));
    imported = await command("mcp-gen", root, ["import-openapi", "pets.json"]);
    copyFileSync(new URL("fixture-tools.ts", import.meta.url), join(root, "src/tools/probes.ts"));
    write(root, "src/worker/index.ts", readFileSync(new URL("fixture-index.ts", import.meta.url)));
    appendFileSync(join(root, "src/tools/index.ts"), 'export * from "./probes.js";\n');
    appendFileSync(join(root, ".dev.vars"), "billing_secret=billing-s3cret-value\n");
    write(root, "src/server.ts", SERVER);
    write(root, "src/services.ts", SERVICES);
    const config = readFileSync(join(root, "wrangler.jsonc"), "utf8");
    write(
      root,
      "wrangler.jsonc",
      config.replace("src/index.ts", "src/worker/index.ts").replace(/\}\s*$/, `${OWN_CONFIG} }`),
    );
    await bundle(root);

    shared = serve({
      MCP_AUTH: "token",
      MCP_AUTH_TOKENS: users.map((user) => `${user}:${tokenOf(user)}`).join(),
      MCP_JOB_WAIT_SECONDS: "0",
      MY_SERVER__PETS_BASE_URL: `http://127.0.0.1:${api.address().port}`,
      MY_SERVER__PETS_TOKEN: "0123456789",
    });
    await shared.listen();
  });

  afterAll(async () => {
    await shared?.stop();
    api?.close();
  });

  test("a record of any allowed size comes back whole, from rows under 2 MB", async () => {
    const { text } = httpClient(shared, "bo");
    // With its opening quote, the first has a surrogate pair across each cut, and the last fills a row.
    for (const value of [
      { lead: "", unit: "😀", count: 1_000_000 },
      { lead: "", unit: "語", count: 4_900_000 },
      { lead: "a", unit: "😀", count: 400_000 },
      { lead: "", unit: "x", count: 599_998 },
    ]) {
      expect(await text("keep", { key: "big", ...value })).toBe("kept");
      expect(await text("holds", { key: "big", ...value })).toBe("[true,true]");
      expect((await rowsOf("bo")).largest).toBeLessThan(2_000_000);
    }
    await text("drop", { key: "big" });
    expect((await rowsOf("bo")).rows).toBe(0);
  });

  test("an alarm purges what has expired, and none is left set", async () => {
    const { text } = httpClient(shared, "cy");
    const value = { lead: "", unit: "x", count: 700_000 };
    await text("keep", { key: "stays", ...value });
    await text("keep", { key: "goes", ttlSeconds: 1, ...value });
    // This is more than one alarm purges.
    await text("fill", { count: 520 });
    expect((await rowsOf("cy")).rows).toBeGreaterThan(2);
    await expect
      .poll(() => rowsOf("cy"), { timeout: 20_000 })
      .toMatchObject({ rows: 2, alarm: null });
  });

  test("each user's records lie in their own object, and a list from outside keeps its limit", async () => {
    const value = { lead: "", unit: "x", count: 1 };
    for (const key of ["a", "b"]) await httpClient(shared, "ed").text("keep", { key, ...value });
    expect(await httpClient(shared, "flo").text("holds", { key: "a", ...value })).toBe("[false]");
    expect([(await rowsOf("ed")).rows, (await rowsOf("flo")).rows]).toEqual([2, 0]);
    expect(await (await fetch(`${shared.url}?list=ed`)).json()).toBe(1);
  });

  test("work that outlives its reply runs in the object, with no waitUntil and no poll", async () => {
    const job = await httpClient(shared, "di").text("later", { idempotency_key: "key-of-later" });
    expect(job).toContain("get_job");
    await until(() => shared.log.includes("later ran"));
    expect(shared.log).toMatch(/"place":"object".*later ran/);
  });

  test("logs mask secrets, also in an error that nobody awaits", async () => {
    await httpClient(shared, "ann").text("leak");
    await until(() => shared.log.includes("leaked") && shared.log.includes("not awaited"));
    expect(shared.log).toContain("Error: stray ***");
    expect(shared.log).toContain('"url":"postgres://me:***@db/x","own":"***"');
    expect(shared.log).not.toMatch(/pa55word|s3cret/);
  });

  test("a client cannot hand itself over as someone else, and tools get bindings", async () => {
    const forged = Buffer.from('{"caller":{"user":"bo"}}').toString("base64url");
    const seen = await whoami(httpClient(shared, "ann"), { headers: { "mcp-handover": forged } });
    expect(seen).toMatchObject({ user: "ann", isAdmin: false, greeting: "hello" });
    expect(seen.headers).not.toContain("mcp-handover");
    expect(seen.headers).not.toContain("authorization");
  });

  test("once deployed, it takes the name that it was reached by", async () => {
    expect((await whoami(httpClient(shared, "ann"), asDeployed)).user).toBe("ann");
  });

  test("probes that come at once are all answered", async () => {
    const { status } = httpClient(shared, "ann");
    expect(await times(20, () => status("/readyz"))).toEqual(Array(20).fill(200));
  });

  test("a route of the Worker reaches a listener in a user's object", async () => {
    const uri = "shop://orders/o_1";
    const stop = new AbortController();
    onTestFinished(() => stop.abort());
    const params = { notifications: { resourceSubscriptions: [uri] } };
    const { body } = await httpClient(shared, "ann").post("subscriptions/listen", params, stop);
    let heard = "";
    for await (const text of body.pipeThrough(new TextDecoderStream())) {
      if (!heard) await fetch(new URL("/hook", shared.url), { method: "POST", body: uri });
      if ((heard += text).includes("resources/updated")) break;
    }
    expect(heard).toContain(`"uri":"${uri}"`);
  });

  test("an imported API is called with its credential", async () => {
    expect(imported.all).toContain("Their credentials go in .dev.vars: MY_SERVER__PETS_TOKEN.");
    expect(await httpClient(shared, "ann").text("list_pets")).toContain("[17]");
  });

  test("custom auth passes the caller on whole, and hides the header that it read", async () => {
    const client = await start({ MCP_AUTH: "custom" });
    expect((await client.post("tools/list")).status).toBe(401);
    const seen = await whoami(client, { headers: { "x-key": "open sesame" } });
    expect(seen).toMatchObject({ user: "zoë", isAdmin: true, claims: { city: "Århus" } });
    expect(seen.headers).not.toContain("x-key");
  });

  test("without auth it serves this machine, and no tunnel or other name", async () => {
    const client = await start({ MCP_AUTH: "none" });
    expect((await whoami(client)).user).toBe("local");
    const tunnelled = { headers: { "cf-connecting-ip": "203.0.113.7" } };
    expect((await client.post("tools/list", {}, tunnelled)).status).toBe(403);
    const rebound = request(client.server.url, { method: "POST", headers: { host: "a.example" } });
    expect((await once(rebound.end(), "response"))[0].resume().statusCode).toBe(403);
    expect((await client.post("tools/list", {}, asDeployed)).status).toBe(503);
    await until(() => client.server.log.includes("is none, yet others can reach this server"));
    expect(client.server.log).toContain("Correct these settings, in .dev.vars or,");
  });

  test("oauth takes the issuer's tokens", async () => {
    const issuer = await startIssuer();
    onTestFinished(() => issuer.close());
    const client = await start({
      MCP_AUTH: "oauth",
      MCP_OAUTH_ISSUER: issuer.url,
      ...(await fixedUrl()),
    });
    expect((await client.post("tools/list")).status).toBe(401);
    const token = await issuer.token(client.server.url);
    const callers = await times(5, () => whoami(client, { token }));
    for (const { user } of callers) expect(user).toContain(`${issuer.url}#`);
  });

  test("a sign-in survives a restart, and a tool gets the provider's token", async () => {
    const provider = await startProvider();
    onTestFinished(() => provider.close());
    const client = await start({ ...provider.env, ...(await fixedUrl()) });
    const token = await signIn(client.server.url);
    await client.server.stop();
    await client.server.listen();
    expect((await whoami(client, { token })).hasProviderToken).toBe(true);
    // Each start of the Worker asks the provider, and no start of an object does.
    expect(client.server.log.match(/sign-in is on/g)).toHaveLength(2);
  });
});
