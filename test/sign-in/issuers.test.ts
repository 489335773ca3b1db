// MCP_AUTH=oauth with tokens in the shapes that the providers document.
import { exportJWK, generateKeyPair, SignJWT } from "jose";
import { describe, expect, it } from "vitest";
import { answerFetchWith, passMinutes, replica, RESOURCE } from "./support.js";
import { tokenShapes } from "./token-shapes.js";

const ISSUER = "https://id.example/tenant";
const { publicKey, privateKey } = await generateKeyPair("ES256");
const sign = (claims) =>
  new SignJWT({ iss: ISSUER, sub: "ann", ...claims })
    .setProtectedHeader({ alg: "ES256", typ: "JWT" })
    .setExpirationTime("1h")
    .sign(privateKey);

async function start(env, metadata) {
  const issuer = { opaque: {} };
  answerFetchWith(async (request) => {
    const { pathname } = new URL(request.url);
    if (pathname === "/keys") return Response.json({ keys: [await exportJWK(publicKey)] });
    if (pathname === "/introspect") {
      if (request.headers.get("authorization") !== `Basic ${btoa("api:s%2Bs")}`)
        return Response.json({ error: "invalid_client" }, { status: 401 });
      const token = new URLSearchParams(await request.text()).get("token");
      return Response.json(issuer.opaque[token] ?? { active: false });
    }
    if (pathname !== "/tenant/.well-known/openid-configuration")
      return new Response("", { status: 404 });
    const urls = {
      jwks_uri: "https://id.example/keys",
      introspection_endpoint: "https://id.example/introspect",
    };
    return Response.json({ issuer: ISSUER, ...urls, ...metadata });
  });
  return { issuer, server: await replica({ MCP_AUTH: "oauth", MCP_OAUTH_ISSUER: ISSUER, ...env }) };
}

it.each(tokenShapes(RESOURCE))(
  "takes $name's access token, and not its ID token",
  async ({ env, access, id }) => {
    const { server } = await start(env);
    expect((await server.call(await sign(access))).scopes).toEqual(["read", "admin"]);
    expect(await server.status(await sign(id))).toBe(401);
    expect(await server.status(await sign({ ...access, aud: "elsewhere" }))).toBe(401);
  },
);

it("takes a token without scopes if it is for an API, or for a daemon", async () => {
  const { server } = await start({ MCP_OAUTH_AUDIENCE: "api://shop,app" });
  expect(await server.status(await sign({ aud: "api://shop" }))).toBe(200);
  expect(await server.status(await sign({ aud: "app", azp: "app", azpacr: "1" }))).toBe(200);
  expect(await server.status(await sign({ aud: "app", azp: "app" }))).toBe(401);
});

it("logs a scope denial", async () => {
  const { server } = await start();
  expect(await server.status(await sign({ aud: RESOURCE }), "guarded")).toBe(403);
  expect(server.log()).toMatch(/"tool":"guarded".*#ann".*"outcome":"forbidden"/);
});

describe("the issuer", () => {
  it("is published as it names itself", async () => {
    const { server } = await start({}, { issuer: `${ISSUER}/` });
    const metadata = await (await server.send("/.well-known/oauth-protected-resource/mcp")).json();
    expect(metadata.authorization_servers).toEqual([`${ISSUER}/`]);
    expect(await server.status(await sign({ aud: RESOURCE, iss: `${ISSUER}/` }))).toBe(200);
    expect(await server.status(await sign({ aud: RESOURCE }))).toBe(401);
  });

  it.each([
    [{}, { issuer: "https://other.example" }, "names the issuer https://other.example"],
    [{}, { jwks_uri: "http://id.example/keys" }, "jwks_uri must use https"],
    [{ MCP_OAUTH_CLIENT_ID: "api", MCP_OAUTH_CLIENT_SECRET: "x" }, {}, "Check MCP_OAUTH_CLIENT_ID"],
  ])("shows at start-up and in /readyz if it is wrong: %o %o", async (env, metadata, words) => {
    const { server } = await start(env, metadata);
    expect(server.log()).toContain(words);
    expect((await server.send("/readyz")).status).toBe(503);
  });
});

it("introspects an opaque token, checks the answer, and caches it briefly", async () => {
  const { server, issuer } = await start({
    MCP_OAUTH_CLIENT_ID: "api",
    MCP_OAUTH_CLIENT_SECRET: "s+s",
  });
  const good = { active: true, sub: "ann", aud: RESOURCE, scope: "admin", token_type: "Bearer" };
  issuer.opaque = {
    good,
    inactive: { ...good, active: false },
    elsewhere: { ...good, aud: "https://other.example" },
    nowhere: { ...good, aud: undefined },
    expired: { ...good, exp: 1 },
    refresh: { ...good, token_type: "refresh_token" },
  };
  for (const token of Object.keys(issuer.opaque))
    expect(await server.status(token, "guarded"), token).toBe(token === "good" ? 200 : 401);
  issuer.opaque = {};
  expect(await server.status("good")).toBe(200);
  passMinutes(1);
  expect(await server.status("good")).toBe(401);
});

it("knows a user by MCP_OAUTH_USER_CLAIM, and never guesses at another claim", async () => {
  const env = { MCP_OAUTH_CLIENT_ID: "api", MCP_OAUTH_CLIENT_SECRET: "s+s" };
  const answer = { active: true, aud: RESOURCE, client_id: "app", uid: "00u1" };
  const plain = await start(env);
  plain.issuer.opaque = { answer };
  expect(await plain.server.status("answer")).toBe(401);
  expect(plain.server.log()).toContain("MCP_OAUTH_USER_CLAIM");

  const { server, issuer } = await start({ ...env, MCP_OAUTH_USER_CLAIM: "uid" });
  issuer.opaque = { answer, numbered: { ...answer, uid: 7 } };
  expect((await server.call("answer")).user).toBe(`${ISSUER}#00u1`);
  expect((await server.call("numbered")).user).toBe(`${ISSUER}#7`);
  expect((await server.call(await sign({ aud: RESOURCE, uid: "00u1" }))).subject).toBe("00u1");
  expect(await server.status(await sign({ aud: RESOURCE }))).toBe(401);
});
