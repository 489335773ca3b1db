// What test/contract cannot see of the Go runtime: the vectors, OAuth, and its settings files.
import { once } from "node:events";
import { cpSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { exportJWK, generateKeyPair, SignJWT } from "jose";
import { beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { httpClient, tokenOf } from "../contract/harness/clients.js";
import { Server } from "../contract/harness/server.js";
import { tokenShapes } from "../sign-in/token-shapes.js";
import { vectors } from "../spec/vectors.js";
import { query } from "../stores/support.js";
import { repository, scratch } from "../support/cli.js";
import { lacks, startDatabase } from "../support/databases.js";
import { buildGo, edit, generateGo, inProject, lacksGo } from "./support.js";

async function start(binary, settings) {
  const server = new Server([binary, "http"], { HOME: scratch(), PORT: "0", ...settings });
  onTestFinished(() => server.stop());
  return httpClient(await server.listen(), "ann");
}

async function startIssuer() {
  const issuer = { keys: [], isDown: false };
  const server = createServer(({ url }, response) => {
    if (issuer.isDown) return void response.writeHead(500).end();
    const metadata = { issuer: issuer.url, jwks_uri: `${issuer.url}keys` };
    response.end(JSON.stringify(url === "/keys" ? { keys: issuer.keys } : metadata));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  return Object.assign(issuer, { url: `http://127.0.0.1:${server.address().port}/` });
}

describe.skipIf(lacksGo())("the Go runtime", { timeout: 600_000 }, () => {
  let root, binary;
  beforeAll(async () => {
    root = await generateGo(["--store", "memory"]);
    edit(
      root,
      "internal/tools/search-orders.go",
      "kit.Read,",
      'kit.Read, Scopes: []string{"read"},',
    );
    cpSync(new URL("headers.go", import.meta.url), join(root, "internal/tools/headers.go"));
    binary = await buildGo(root);
  }, 600_000);

  test("passes the vectors, and the starter its tests, under the race detector", async () => {
    cpSync(new URL("vectors", import.meta.url), join(root, "internal/runtime"), {
      recursive: true,
    });
    const [compiler] = (await inProject(root, ["go", "env", "CC"])).split(" ");
    const hasCompiler = await inProject(root, [compiler, "--version"]).catch(() => false);
    const race = hasCompiler && process.env.REQUIRE_GO === "1" ? ["-race"] : [];
    // project.test.ts runs go vet. Here it would analyse every dependency again, with other flags.
    const output = await inProject(root, ["go", "test", "-vet=off", ...race, "./..."], {
      VECTORS: join(repository, "spec/vectors"),
      CGO_ENABLED: String(race.length),
    });
    expect(output.match(/^ok .*\/(kit|kittest|host|settings|web|tools)\s/gm)).toHaveLength(6);
  });

  test("keeps a request's credentials from its tool", async () => {
    const { rpc } = await start(binary, { MCP_AUTH_TOKENS: `ann:${tokenOf("ann")}` });
    const headers = { cookie: "a=1", "proxy-authorization": "Basic YTpi", "x-team": "a" };
    const { result } = await rpc("tools/call", { name: "name_headers" }, { headers });
    const { names } = result.structuredContent;
    expect(names.filter((name) => /auth|cookie|team/i.test(name))).toEqual(["X-Team"]);
  });

  test("reads a .env as people save it, wherever it is started", async () => {
    const lines = ["\uFEFF# note", "  ", "PORT= ", "  # more", "export mcp_auth='Token' # on"];
    const tokens = `MCP_AUTH_TOKENS=ann:${tokenOf("ann")}$HOME`;
    writeFileSync(join(root, ".env"), [...lines, tokens, ""].join("\r\n"));
    onTestFinished(() => writeFileSync(join(root, ".env"), ""));
    const { post } = await start(binary);
    const status = async (token) => (await post("tools/list", {}, { token })).status;
    expect([await status(`${tokenOf("ann")}$HOME`), await status(tokenOf("ann"))]).toEqual([
      200, 401,
    ]);
  });

  test("takes an issuer's tokens for this server, and no others", async () => {
    const issuer = await startIssuer();
    const [known, foreign] = [await generateKeyPair("ES256"), await generateKeyPair("ES256")];
    issuer.keys.push({ kty: "unknown" }, { ...(await exportJWK(known.publicKey)), kid: "a" });
    const client = await start(binary, { MCP_AUTH: "oauth", MCP_OAUTH_ISSUER: issuer.url });
    const valid = { iss: issuer.url, sub: "ann", aud: client.server.url, exp: 2 ** 32 };
    async function call(claims, key = known.privateKey, alg = "ES256") {
      const token = await new SignJWT({ ...valid, scope: "read", ...claims })
        .setProtectedHeader({ alg, kid: "a" })
        .sign(key);
      return client.post("tools/call", { name: "search_orders" }, { token });
    }

    issuer.isDown = true;
    expect([(await call()).status, await client.status("/readyz")]).toEqual([503, 503]);
    issuer.isDown = false;
    expect([(await call()).status, await client.status("/readyz")]).toEqual([200, 200]);
    const wrong = [{ aud: "other" }, { iss: "other" }, { exp: 1 }, { nbf: 2 ** 32 }];
    for (const claims of [...wrong, { exp: undefined }, { sub: undefined }, { aud: undefined }]) {
      expect((await call(claims)).status, Object.keys(claims)[0]).toBe(401);
    }
    expect((await call({}, foreign.privateKey)).status).toBe(401);
    expect((await call({}, new Uint8Array(32), "HS256")).status).toBe(401);

    const refused = await call({ scope: "write" });
    const [, metadata] = /scope="read", resource_metadata="(.*)"/.exec(
      refused.headers.get("www-authenticate"),
    );
    expect([refused.status, await (await fetch(metadata)).json()]).toMatchObject([
      403,
      { resource: client.server.url, authorization_servers: [issuer.url] },
    ]);
    expect(client.server.log).toContain(`"user":"${issuer.url}#ann"`);
  });

  const RESOURCE = "https://shop.example/mcp";

  /** Gives a server's log, and the status of a call that needs the scope "read" with these claims. */
  async function withIssuer(settings) {
    const issuer = await startIssuer();
    const { publicKey, privateKey } = await generateKeyPair("ES256");
    issuer.keys.push(await exportJWK(publicKey));
    const { post, server } = await start(binary, {
      MCP_AUTH: "oauth",
      MCP_OAUTH_ISSUER: issuer.url,
      MCP_OAUTH_AUDIENCE: RESOURCE,
      ...settings,
    });
    async function status(claims) {
      const token = await new SignJWT({ iss: issuer.url, sub: "ann", exp: 2 ** 32, ...claims })
        .setProtectedHeader({ alg: "ES256", typ: "JWT" })
        .sign(privateKey);
      return (await post("tools/call", { name: "search_orders" }, { token })).status;
    }
    return { status, log: () => server.log };
  }

  test.for(tokenShapes(RESOURCE))("takes $name's access token, not its ID token", async (shape) => {
    const audiences = [RESOURCE, shape.env.MCP_OAUTH_AUDIENCE].join();
    const { status } = await withIssuer({ ...shape.env, MCP_OAUTH_AUDIENCE: audiences });
    expect([await status(shape.access), await status(shape.id)]).toEqual([200, 401]);
  });

  test("finds scope claims by their path, and keeps each item of a list whole", async () => {
    const { status } = await withIssuer({ MCP_OAUTH_SCOPE_CLAIMS: "realm_access.roles" });
    const withRoles = (...roles) => status({ aud: RESOURCE, realm_access: { roles } });
    expect([await withRoles("read"), await withRoles("may not read")]).toEqual([200, 403]);
  });

  test("knows a user by MCP_OAUTH_USER_CLAIM, and by no other claim", async () => {
    const { status, log } = await withIssuer({ MCP_OAUTH_USER_CLAIM: "uid" });
    const claims = { aud: RESOURCE, scope: "read" };
    expect(await status(claims)).toBe(401);
    expect(await status({ ...claims, uid: 1234567890 })).toBe(200);
    await expect.poll(log).toContain('#1234567890"');
  });

  const NAMES = {
    sqlite: "SELECT name FROM sqlite_master WHERE name LIKE 'mcp%'",
    redis: ["KEYS", "*"],
    postgres: `SELECT tablename AS name FROM pg_tables WHERE tablename LIKE 'mcp%'
      UNION SELECT proname FROM pg_proc WHERE proname LIKE 'mcp%'`,
  };

  for (const [kind, command] of Object.entries(NAMES)) {
    test.skipIf(lacks(kind))(`names and lists in ${kind} as the format says`, async () => {
      const project = await generateGo(["--store", kind]);
      cpSync(new URL("large.go", import.meta.url), join(project, "internal/tools/large.go"));
      const built = await buildGo(project);
      let client;
      const database = await startDatabase(kind);
      onTestFinished(() => database.stop());
      const allNames = async () =>
        (await query(kind, database.url, command)).map((row) => row.name ?? row);
      for (const { feature, namespace, names } of vectors("backend-names").cases) {
        if (feature !== kind) continue;
        const earlier = await allNames();
        client = await start(built, {
          MCP_STORE_URL: database.url,
          MCP_STORE_NAMESPACE: namespace,
          MCP_AUTH_TOKENS: `ann:${tokenOf("ann")}`,
        });
        await client.output("create_basket");
        expect((await allNames()).filter((name) => !earlier.includes(name)).sort()).toEqual(names);
      }
      expect((await client.output("list_large")).keys).toEqual([..."abcde"]);
    });
  }
});
