import { beforeEach, describe, expect, it, vi } from "vitest";
import { fetchDocument } from "../../templates/typescript/project/src/runtime/login/clients/fetch-document.js";
import { mockGitHub, withGitHub } from "./providers.js";
import { browser, client, loginEnv, passMinutes, register, replica } from "./support.js";
import { ORIGIN, REDIRECT, RESOURCE } from "./support.js";

vi.mock("../../templates/typescript/project/src/runtime/login/clients/fetch-document.js");

describe("a redirect URI", () => {
  it("may be Cursor's, and on loopback have any port", async () => {
    const cursor = "cursor://anysphere.cursor-mcp/oauth/callback";
    const redirect_uris = [cursor, "https://app.example/cb?a=1", "http://localhost/callback"];
    const { app } = await withGitHub({}, { redirect_uris });
    for (const redirect_uri of [cursor, redirect_uris[1], "http://localhost:51234/callback"]) {
      const { to } = await app.finish({ redirect_uri });
      expect(to.href.slice(0, redirect_uri.length)).toBe(redirect_uri);
      expect(Object.fromEntries(to.searchParams)).toMatchObject({ state: "a b&c", iss: ORIGIN });
      expect((await app.redeem(to.searchParams.get("code"), { redirect_uri })).status).toBe(200);
    }
    for (const redirect_uri of [
      undefined,
      "https://app.example/cb",
      "https://app.example:8443/cb?a=1",
      "https://APP.example/cb?a=1",
      "http://localhost:1/callback/",
      "http://localhost:1/x/../callback",
      "http://localhost:1@evil.example/callback",
      "http://127.0.0.1:1/callback",
    ]) {
      expect(await app.authorize({ redirect_uri }), redirect_uri).toMatchObject({
        status: 400,
        to: null,
      });
    }
  });

  it("cannot be registered if it is unsafe", async () => {
    const { server } = await withGitHub();
    for (const uri of [
      "http://app.example/cb",
      "http://localhost.evil.example/cb",
      "javascript://x/%0aalert(1)",
      "data:text/html,x",
      "https://good.example@evil.example/",
      "https://good.example\\.evil.example/",
      "https://app.example/cb#x",
      "https://*.example/cb",
      `https://app.example/${"x".repeat(2000)}`,
    ]) {
      const { error } = await register(server, { redirect_uris: [REDIRECT, uri] });
      expect(error, uri).toBe("invalid_redirect_uri");
    }
    expect((await register(server, { redirect_uris: REDIRECT })).error).toBe(
      "invalid_client_metadata",
    );
    expect((await register(server, { logo_uri: "x".repeat(40_000) })).status).toBe(400);
  });
});

describe("an authorization request", () => {
  it.each([
    [{ code_challenge: undefined }, "invalid_request"],
    [{ code_challenge_method: "plain" }, "invalid_request"],
    [{ code_challenge_method: undefined }, "invalid_request"],
    [{ response_type: "token" }, "unsupported_response_type"],
    [{ resource: "https://other.example/mcp" }, "invalid_target"],
  ])("with %o is answered with %s, and iss", async (changes, error) => {
    const { to } = await (await withGitHub()).app.authorize(changes);
    expect(Object.fromEntries(to.searchParams)).toMatchObject({
      error,
      iss: ORIGIN,
      state: "a b&c",
    });
  });

  it("may spell the resource loosely, or leave it out", async () => {
    const { app } = await withGitHub();
    for (const resource of ["HTTPS://MCP.example/mcp", `${RESOURCE}/`, undefined])
      expect((await app.authorize({ resource })).status).toBe(200);
  });

  it("is no open redirect, and needs a client that we registered", async () => {
    const redirect_uri = "https://evil.example/";
    const { app } = await withGitHub({}, { redirect_uris: [redirect_uri] });
    const page = await app.authorize({ redirect_uri, response_type: "token" });
    expect(page).toMatchObject({ status: 400, to: null });
    const forged = await app.authorize({
      redirect_uri,
      client_id: `${app.id.slice(0, -8)}AAAAAAAA`,
    });
    expect(forged.text).toContain("not registered here");
  });

  it("is rate-limited", async () => {
    const { app } = await withGitHub({ MCP_RATE_LIMIT: "1" });
    for (let count = 0; count < 21; count++) await app.authorize();
    expect((await app.authorize()).status).toBe(429);
  });

  it("is limited for each visitor behind a proxy, and forged addresses meet a ceiling", async () => {
    const { server } = await withGitHub({ MCP_RATE_LIMIT: "1" });
    const from = async (hops) =>
      (await server.send("/login/authorize", { headers: { "x-forwarded-for": hops } })).status;
    for (let count = 0; count < 250; count++)
      expect(await from(`forged-${count}, 192.0.2.1`)).toBe(count < 21 ? 400 : 429);
    expect(await from("192.0.2.2")).toBe(400);
    for (let count = 22; count < 210; count++) expect(await from(`forged-${count}`)).toBe(400);
    expect(await from("192.0.2.3")).toBe(429);
  });
});

describe("the consent page", () => {
  it("names the client as text, the redirect URI and the provider's scopes, every time", async () => {
    const client_name = '<img src=x onerror="a()">\u202e';
    const { app } = await withGitHub({ MCP_LOGIN_SCOPES: "repo" }, { client_name });
    await app.signIn();
    const { text, headers } = await app.authorize();
    expect(text).toContain("<bdi>&lt;img src=x onerror=&quot;a()&quot;&gt;</bdi>");
    for (const part of [REDIRECT, "<code>repo</code>", "Any program"]) expect(text).toContain(part);
    expect(headers.get("content-security-policy")).toContain("frame-ancestors 'none'");
    expect(headers.get("cache-control")).toBe("no-store");
    expect(headers.getSetCookie()).toEqual([
      expect.stringMatching(/^__Host-mcp-csrf=.*HttpOnly; Secure; SameSite=Lax$/),
    ]);
  });

  it("works on plain-HTTP loopback in a browser that drops Secure cookies there", async () => {
    const origin = "http://127.0.0.1:3000";
    const { app, github } = await withGitHub({ MCP_PUBLIC_URL: `${origin}/mcp` });
    const page = await app.authorize({ resource: undefined });
    const approved = await app.tab.decide(page, "approve", { origin });
    for (const { headers } of [page, approved])
      expect(headers.get("set-cookie")).toMatch(/^mcp-.*; Path=\/; HttpOnly; SameSite=Lax$/);
    expect((await app.tab.go(github.visit(approved.to))).to.searchParams.has("code")).toBe(true);
  });

  it("ignores, over https, a cookie that another subdomain could have set", async () => {
    const { app } = await withGitHub();
    const page = await app.authorize();
    app.tab.cookies.forEach((line, name) => app.tab.cookies.set(name, line.replace("__Host-", "")));
    expect((await app.tab.decide(page)).status).toBe(400);
  });

  it("takes a decision only from its own page, in the same browser, in time", async () => {
    const { app, server, github } = await withGitHub();
    const page = await app.authorize();
    const other = await client(server, github);
    await other.authorize();
    expect((await browser(server).decide(page)).status).toBe(400);
    expect((await other.tab.decide(page)).status).toBe(400);
    expect((await app.tab.decide(page, "approve", { origin: `${ORIGIN}:8443` })).status).toBe(400);
    const { to } = await app.tab.decide(page, "deny");
    expect(to.href).toBe(
      `${REDIRECT}?error=access_denied&state=a+b%26c&iss=https%3A%2F%2Fmcp.example`,
    );
    passMinutes(11);
    expect((await app.tab.decide(page)).status).toBe(400);
  });
});

describe("the provider's callback", () => {
  it("works once, and only in the browser that approved", async () => {
    const { app, server, another } = await withGitHub();
    const url = await app.callbackUrl();
    expect((await browser(server).go(url)).status).toBe(400);
    const copy = browser(await another());
    app.tab.cookies.forEach((value, name) => copy.cookies.set(name, value));
    expect((await app.tab.go(url)).to.searchParams.has("code")).toBe(true);
    expect((await copy.go(url)).status).toBe(400);
  });

  it("passes on a refusal, and takes no code from another issuer", async () => {
    const { app } = await withGitHub();
    const { to } = await app.tab.go(
      (await app.callbackUrl()).replace("code=a-code", "error=access_denied"),
    );
    expect(to.searchParams.get("error")).toBe("access_denied");
    const mixedUp = (await app.callbackUrl()).replace("github.com", "evil.example");
    expect((await app.tab.go(mixedUp)).status).toBe(502);
  });

  it("logs why the provider refused the app", async () => {
    const { app, server } = await withGitHub({ MCP_LOGIN_CLIENT_SECRET: "wrong" });
    expect((await app.finish()).status).toBe(502);
    expect(server.log()).toMatch(/incorrect_client_credentials.*MCP_LOGIN_CLIENT_SECRET/);
  });

  it.each([
    ["redirect_uri_mismatch", `${ORIGIN}/login/callback at the provider`],
    ["invalid_scope", "MCP_LOGIN_SCOPES"],
  ])("logs what to change after %s", async (error, fix) => {
    const { app, server } = await withGitHub();
    await app.tab.go((await app.callbackUrl()).replace("code=a-code", `error=${error}`));
    expect(server.log()).toContain(fix);
  });

  it("lies below the public URL's prefix", async () => {
    const github = mockGitHub();
    const resource = `${ORIGIN}/api/mcp`;
    const server = await replica(loginEnv("github", { MCP_PUBLIC_URL: resource }));
    const metadata = await (
      await server.send("/.well-known/oauth-authorization-server/api")
    ).json();
    expect(metadata.issuer).toBe(`${ORIGIN}/api`);
    const { access_token } = await (await client(server, github)).signIn({ resource });
    expect(github.asked.get("redirect_uri")).toBe(`${ORIGIN}/api/login/callback`);
    expect(await server.status(access_token)).toBe(200);
  });
});

describe("a client's metadata document", () => {
  const id = "https://app.example/client.json";
  const serve = (changes, cacheControl) => {
    const document = {
      client_id: id,
      client_name: "App",
      redirect_uris: ["http://127.0.0.1/callback"],
    };
    fetchDocument.mockResolvedValue({
      text: JSON.stringify({ ...document, ...changes }),
      cacheControl,
    });
  };
  beforeEach(() => void fetchDocument.mockReset());

  it("stands in for a registration, and is cached as it asks", async () => {
    const { app, server } = await withGitHub({}, id);
    const asChatGpt = {
      token_endpoint_auth_method: "private_key_jwt",
      token_endpoint_auth_methods_supported: ["none", "private_key_jwt"],
    };
    serve(asChatGpt, "public, max-age=60");
    expect((await app.authorize()).text).toContain("<dd>app.example</dd>");
    expect(await server.status((await app.signIn()).access_token)).toBe(200);
    expect(fetchDocument).toHaveBeenCalledTimes(1);
    passMinutes(2);
    serve({ redirect_uris: ["https://app.example/new"] }, "no-store");
    expect((await app.authorize()).status).toBe(400);
    serve();
    expect((await app.authorize()).status).toBe(200);
  });

  it("is refused if it is wrong, and the error is not cached", async () => {
    const { app } = await withGitHub({}, id);
    for (const changes of [
      { client_id: "https://other.example/client.json" },
      { client_name: undefined },
      { client_secret: "x" },
      { token_endpoint_auth_method: "private_key_jwt" },
    ]) {
      serve(changes);
      expect(await app.authorize()).toMatchObject({ status: 400, to: null });
    }
    fetchDocument.mockRejectedValue(new Error("about the network"));
    expect((await app.authorize()).text).toMatch(/could not be fetched\.</);
    serve({ redirect_uris: ["javascript://x/"] });
    expect((await app.authorize({ redirect_uri: undefined })).status).toBe(400);
  });

  it("is fetched only from a plain https URL with a path", async () => {
    const { app } = await withGitHub();
    const odd = [
      "app.example",
      "app.example/",
      "u@app.example/c",
      "app.example/a/../c",
      "app.example/c#x",
    ];
    for (const client_id of ["http://app.example/c", ...odd.map((rest) => `https://${rest}`)])
      expect((await app.authorize({ client_id })).status).toBe(400);
    expect(fetchDocument).not.toHaveBeenCalled();
  });
});
