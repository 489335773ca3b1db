import { once } from "node:events";
import { createServer } from "node:http";
import { StreamableHTTPClientTransport, UnauthorizedError } from "@modelcontextprotocol/client";
import { exportJWK, generateKeyPair, SignJWT, UnsecuredJWT } from "jose";
import Provider from "oidc-provider";
import { beforeAll, describe, expect, it, onTestFinished } from "vitest";
import { buildFixture, launchHttp, newClient, patiently } from "../runtime/process.js";

let entry;
beforeAll(async () => void (entry = await buildFixture()));

async function newKey(kid) {
  const { privateKey } = await generateKeyPair("RS256", { extractable: true });
  return { kid, privateKey, jwk: { ...(await exportJWK(privateKey)), kid, alg: "RS256" } };
}

/** A real authorization server, with dynamic registration and its built-in sign-in pages. */
async function startIssuer(accessTokenFormat) {
  const issuer = { up: true, keyFetches: 0 };
  const http = createServer((request, response) => {
    if (request.url === "/jwks") issuer.keyFetches++;
    if (issuer.up) issuer.handle(request, response);
    else request.socket.destroy();
  });
  await once(http.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void http.close().closeAllConnections());
  issuer.url = `http://127.0.0.1:${http.address().port}`;
  issuer.rotate = async (kid) => {
    issuer.key = await newKey(kid);
    const scope = "orders:write admin";
    issuer.handle = new Provider(issuer.url, {
      jwks: { keys: [issuer.key.jwk] },
      scopes: ["openid", ...scope.split(" ")],
      cookies: { keys: ["for the test"] },
      clients: [{ client_id: "api", client_secret: "a+b c", grant_types: [], response_types: [] }],
      features: {
        introspection: { enabled: true, allowedPolicy: () => true },
        registration: { enabled: true },
        resourceIndicators: {
          enabled: true,
          getResourceServerInfo: (_ctx, audience) => ({
            scope,
            audience,
            accessTokenFormat,
          }),
        },
      },
    }).callback();
  };
  await issuer.rotate("first");
  return issuer;
}

async function start(env, tokenFormat = "jwt") {
  const issuer = await startIssuer(tokenFormat);
  const server = await launchHttp(entry, {
    MCP_AUTH: "oauth",
    MCP_OAUTH_SCOPES: "orders:write",
    MCP_OAUTH_ISSUER: issuer.url,
    ...env,
  });
  const claims = {
    iss: issuer.url,
    aud: server.url,
    sub: "ann",
    exp: Math.floor(Date.now() / 1000) + 600,
  };
  const sign = (more, { kid, privateKey } = issuer.key, alg = "RS256") =>
    new SignJWT({ ...claims, ...more }).setProtectedHeader({ alg, kid }).sign(privateKey);
  const post = (token, name = "whoami") => server.post("tools/call", { name }, { token });
  const status = async (token, name) => (await post(await token, name)).status;
  return { issuer, server, claims, sign, post, status };
}

const REDIRECT = "http://127.0.0.1/callback";

/** Plays the user's browser through sign-in and consent, up to the redirect to the client. */
async function signIn(url) {
  const cookies = new Map();
  for (let step = 0, body; step < 12; step++) {
    const headers = { cookie: [...cookies.values()].join("; ") };
    const response = await fetch(url, {
      method: body ? "POST" : "GET",
      body,
      headers,
      redirect: "manual",
    });
    for (const cookie of response.headers.getSetCookie())
      cookies.set(cookie.split("=")[0], cookie.split(";")[0]);
    const prompt = /name="prompt" value="(\w+)"/.exec(await response.text())?.[1];
    body = prompt && new URLSearchParams({ prompt, login: "ann", password: "any" });
    url = new URL(response.headers.get("location") ?? url, url);
    if (url.href.startsWith(REDIRECT)) return url.searchParams;
  }
  throw new Error(`Sign-in did not end: ${url}`);
}

it.each([
  ["modern", "jwt"],
  ["legacy", "opaque"],
])("takes the SDK's client from the 401 to a scoped call (%s, %s)", async (era, format) => {
  const introspection = { MCP_OAUTH_CLIENT_ID: "api", MCP_OAUTH_CLIENT_SECRET: "a+b c" };
  const { issuer, server } = await start(format === "opaque" ? introspection : {}, format);
  const challenge = (await fetch(server.url, { method: "POST" })).headers.get("www-authenticate");
  expect(challenge).toContain('scope="orders:write"');
  const saved = {};
  const authProvider = {
    redirectUrl: REDIRECT,
    clientMetadata: {
      redirect_uris: [REDIRECT],
      token_endpoint_auth_method: "none",
      grant_types: ["authorization_code"],
    },
    redirectToAuthorization: (url) => void (saved.url = url),
  };
  for (const name of ["ClientInformation", "Tokens", "CodeVerifier", "DiscoveryState"]) {
    authProvider[`save${name}`] = (value) => void (saved[name] = value);
    authProvider[name[0].toLowerCase() + name.slice(1)] = () => saved[name];
  }
  const transport = () => new StreamableHTTPClientTransport(new URL(server.url), { authProvider });

  const first = transport();
  await expect(newClient(era).connect(first)).rejects.toThrow(UnauthorizedError);
  expect(saved.url.searchParams.get("resource")).toBe(server.url);
  await first.finishAuth(await signIn(saved.url));

  const client = newClient(era);
  await client.connect(transport());
  const { content } = await client.callTool({ name: "guarded" });
  expect(JSON.parse(content[0].text)).toEqual({
    user: `${issuer.url}#ann`,
    scopes: ["orders:write"],
  });
  expect(server.stderr).not.toContain(saved.Tokens.access_token);
});

describe("a token", () => {
  it("is refused for its signature, algorithm, issuer, audience, expiry or subject", async () => {
    const { server, claims, sign, post, status } = await start();
    expect(await status(sign())).toBe(200);
    const origin = new URL(server.url).origin;
    for (const token of [
      undefined,
      "opaque",
      new UnsecuredJWT(claims).encode(),
      await sign({}, await newKey("first")),
      await sign({}, { kid: "first", privateKey: Buffer.alloc(32) }, "HS256"),
      await sign({ iss: "https://other.example" }),
      await sign({ aud: origin }),
      await sign({ aud: undefined }),
      await sign({ exp: claims.exp - 700 }),
      await sign({ exp: undefined }),
      await sign({ sub: undefined }),
    ]) {
      const response = await post(token);
      expect(response.status).toBe(401);
      expect(response.headers.get("www-authenticate")).toContain(
        `resource_metadata="${origin}/.well-known/oauth-protected-resource/mcp"`,
      );
    }
    await server.logged(`"expected":"${server.url}","received":"${origin}"`);
  });

  it("needs the tool's scope, or one that implies it", async () => {
    const { sign, post, status } = await start({ MCP_SCOPE_IMPLIES: "admin=orders:write" });
    const refused = await post(await sign({ scope: "orders:read" }), "guarded");
    expect(refused.status).toBe(403);
    expect(refused.headers.get("www-authenticate")).toMatch(
      /insufficient_scope.*scope="orders:write", resource_metadata=/,
    );
    expect(await status(sign({ scope: "openid admin" }), "guarded")).toBe(200);
    expect(await status(sign({ scp: ["orders:write"] }), "guarded")).toBe(200);
  });

  it("gets 503 while the issuer is unreachable, and is checked against cached and rotated keys", async () => {
    const { issuer, sign, status } = await start();
    for (let call = 0; call < 5; call++) expect(await status(sign())).toBe(200);
    expect(issuer.keyFetches).toBe(1);

    const old = await sign();
    issuer.up = false;
    await issuer.rotate("second");
    expect(await status(old)).toBe(200);
    await expect.poll(() => status(sign()), patiently).toBe(503);
    issuer.up = true;
    expect(await status(sign())).toBe(200);
    expect(await status(old)).toBe(401);
  });
});
