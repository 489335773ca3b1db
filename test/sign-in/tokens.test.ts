import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, it, vi } from "vitest";
import { StoreUnavailable } from "../../templates/typescript/project/src/runtime/store/store.js";
import { mockOpenId, withGitHub } from "./providers.js";
import { client, form, loginEnv, ORIGIN, passMinutes, register, replica } from "./support.js";

const DAY = 24 * 60;

describe("a code", () => {
  it("needs its client, verifier, redirect URI and resource", async () => {
    const { app, server } = await withGitHub();
    const code = await app.code();
    for (const [changes, error] of [
      [{ client_id: (await register(server)).client_id }, "invalid_grant"],
      [{ client_id: "unknown" }, "invalid_client"],
      [{ code_verifier: "w".repeat(43) }, "invalid_grant"],
      [{ code_verifier: undefined }, "invalid_request"],
      [{ redirect_uri: "http://127.0.0.1:4001/callback" }, "invalid_grant"],
      [{ resource: "https://other.example/mcp" }, "invalid_target"],
      [{ grant_type: "refresh_token", refresh_token: code }, "invalid_grant"],
      [{ grant_type: "client_credentials" }, "unsupported_grant_type"],
    ]) {
      expect((await app.redeem(code, changes)).error, JSON.stringify(changes)).toBe(error);
    }
    expect(await server.status(code)).toBe(401);
    expect(await app.redeem(code)).toMatchObject({ status: 200, token_type: "Bearer" });
  });

  it("works once across replicas, and a second use ends what the first gave", async () => {
    const { app, server, another } = await withGitHub();
    const replicas = [server, await another(), server];
    const code = await app.code();
    // Slow commits, so that all three have read the grant before the first one changes it.
    const { commit } = server.store;
    server.store.commit = (...given) => sleep(50).then(() => commit(...given));
    const answers = await Promise.all(replicas.map((at) => app.redeem(code, {}, at)));
    const issued = answers.filter(({ status }) => status === 200);
    expect(issued).toHaveLength(1);
    expect(await server.status(issued[0].access_token)).toBe(401);
  });

  it("expires", async () => {
    const { app } = await withGitHub();
    const code = await app.code();
    passMinutes(3);
    expect((await app.redeem(code)).error).toBe("invalid_grant");
  });

  it("needs a confidential client's secret", async () => {
    const { server, github } = await withGitHub();
    const method = { token_endpoint_auth_method: "client_secret_basic" };
    const { client_id, client_secret } = await register(server, method);
    const app = await client(server, github, client_id);
    const code = await app.code();
    expect((await app.redeem(code)).status).toBe(401);
    expect((await app.redeem(code, { client_secret: "wrong" })).status).toBe(401);
    const authorization = `Basic ${btoa(`${client_id}:${client_secret}`)}`;
    expect(
      (await app.redeem(code, { client_id: undefined }, server, { authorization })).status,
    ).toBe(200);
    expect((await app.redeem(await app.code(), { client_secret })).status).toBe(200);
  });
});

describe("a refresh token", () => {
  it("rotates, and a repeat gets the same tokens from any replica", async () => {
    const { app, server, another } = await withGitHub();
    const [first, other] = [await app.signIn(), await another()];
    passMinutes(61);
    expect(await server.status(first.access_token)).toBe(401);
    const [second, twin] = await Promise.all([app.refresh(first), app.refresh(first, other)]);
    expect(twin).toEqual(second);
    expect(second.refresh_token).not.toBe(first.refresh_token);
    passMinutes(5);
    expect(await app.refresh(first, other)).toEqual({ ...second, expires_in: 3300 });
    expect(await other.status((await app.refresh(second)).access_token)).toBe(200);
    expect(await server.status(second.refresh_token)).toBe(401);
  });

  it("whose reply was lost still works the next day, until the new tokens are used", async () => {
    const { app, server, another } = await withGitHub();
    const first = await app.signIn();
    expect(await server.status(first.access_token)).toBe(200);
    await app.refresh(first);
    expect(await server.status(first.access_token)).toBe(200);
    passMinutes(DAY);
    const second = await app.refresh(first, await another());
    expect(second).toMatchObject({ status: 200, expires_in: 3600 });
    expect(await server.status(second.access_token)).toBe(200);
    passMinutes(11);
    expect((await app.refresh(first)).error).toBe("invalid_grant");
  });

  it.each(["late", "after its successor"])("that comes back %s ends the grant", async (when) => {
    const { app, server } = await withGitHub();
    const [first, unrelated] = [await app.signIn(), await app.signIn()];
    let newest = await app.refresh(first);
    expect(await server.status(newest.access_token)).toBe(200);
    if (when === "late") passMinutes(11);
    else newest = await app.refresh(newest);
    expect((await app.refresh(first)).error).toBe("invalid_grant");
    expect((await app.refresh(newest)).error).toBe("invalid_grant");
    expect(await server.status(newest.access_token)).toBe(401);
    expect(await server.status(unrelated.access_token)).toBe(200);
  });

  it("lasts 30 days unused, and 90 in all", async () => {
    const { app } = await withGitHub();
    const idle = await app.signIn();
    let used = await app.signIn();
    for (let round = 0; round < 3; round++) {
      passMinutes(29 * DAY);
      expect((used = await app.refresh(used)).status).toBe(200);
    }
    expect((await app.refresh(idle)).error).toBe("invalid_grant");
    passMinutes(4 * DAY);
    expect((await app.refresh(used)).error).toBe("invalid_grant");
    expect((await app.signIn()).status).toBe(200);
  });

  it("is revoked by its own client only", async () => {
    const { app, server } = await withGitHub();
    const { access_token, refresh_token: token } = await app.signIn();
    const revoke = (client_id) =>
      server.send("/login/revoke", { method: "POST", body: form({ client_id, token }) });
    await revoke((await register(server)).client_id);
    expect(await server.status(access_token)).toBe(200);
    await revoke(app.id);
    expect(await server.status(access_token)).toBe(401);
  });

  it("survives an outage of the store, even one that swallows a commit's reply", async () => {
    const { app, server } = await withGitHub();
    const tokens = await app.signIn();
    const { commit } = server.store;
    vi.spyOn(server.store, "commit").mockImplementationOnce(async (...given) => {
      await commit(...given);
      throw new StoreUnavailable("down");
    });
    expect((await app.refresh(tokens)).status).toBe(503);
    vi.spyOn(server.store, "get").mockRejectedValueOnce(new StoreUnavailable("down"));
    expect(await server.status(tokens.access_token)).toBe(503);
    expect((await app.refresh(tokens)).status).toBe(200);
  });
});

describe("a user", () => {
  it("is known by the provider's id, and has only the scopes given to that", async () => {
    const { app, server, another } = await withGitHub({
      MCP_TOKEN_SCOPES: "42=read,ann@corp.example=admin",
    });
    const { access_token, scope } = await app.signIn({ scope: "admin" });
    expect(scope).toBe("read");
    expect(await server.call(access_token)).toEqual({
      user: "https://github.com#42",
      subject: "42",
      scopes: ["read"],
      claims: { sub: "42", name: "ann", email: "Ann@corp.example" },
    });
    // A 403 would make the client open a browser, for a sign-in that cannot add the scope.
    expect(await server.status(access_token, "guarded")).toBe(200);
    expect((await server.call(access_token, "guarded")).error).toMatch(/admin.*whoever runs/);
    expect(server.log()).toMatch(/"tool":"guarded".*"outcome":"forbidden"/);
    const granting = await another({ MCP_TOKEN_SCOPES: "42=admin" });
    expect(await granting.call(access_token, "guarded")).toEqual({});
  });

  it("gets no scope by their address, and the log says what to write", async () => {
    const { app, server } = await withGitHub({ MCP_TOKEN_SCOPES: "Ann@corp.example=admin" });
    expect((await server.call((await app.signIn()).access_token)).scopes).toEqual([]);
    expect(server.log()).toContain("Write 42 in place of Ann@corp.example.");
  });

  it.each([
    ["https://id.example", "Corp.example", true, "write @corp.example"],
    ["https://id.example", "@corp.example", false, "verified no address"],
    ["https://id.example", "@other.example", true, "No entry matches"],
    ["https://accounts.google.com", "@corp.example", true, "does not manage their account"],
  ])("of %s is refused by %s, and the log says why", async (issuer, allow, verified, reason) => {
    const provider = mockOpenId(issuer, { email: "ann@corp.example", email_verified: verified });
    const server = await replica(loginEnv(issuer, { MCP_LOGIN_ALLOW: allow }));
    expect((await (await client(server, provider)).finish()).status).toBe(403);
    expect(server.log()).toContain(reason);
  });

  it.each([
    ["*", 302],
    ["7, 42", 302],
    ["@CORP.example", 302],
    ["4,@orp.example,nn@corp.example", 403],
    ["boss@bank.example,@bank.example", 403],
    ["kim@lab.example", 403],
  ])("with MCP_LOGIN_ALLOW=%s gets %i", async (MCP_LOGIN_ALLOW, status) => {
    const { app, github } = await withGitHub({ MCP_LOGIN_ALLOW });
    github.emails.push(
      { email: "boss@bank.example", verified: false, primary: false },
      { email: "\u212aim@lab.example", verified: true, primary: false },
    );
    const page = await app.finish();
    expect(page.status).toBe(status);
    if (status === 403) expect(page.text).toMatch(/not allowed.*your user id: 42/s);
  });

  it.each([
    { MCP_LOGIN_ALLOW: "7" },
    { MCP_SECRET: "t".repeat(32) },
    { MCP_PUBLIC_URL: `${ORIGIN}/other/mcp` },
    { MCP_LOGIN_PROVIDER: "google" },
  ])("loses access with %o", async (change) => {
    const { app, another } = await withGitHub();
    const tokens = await app.signIn();
    mockOpenId("https://accounts.google.com");
    expect(await (await another()).status(tokens.access_token)).toBe(200);
    const changed = await another(change);
    expect(await changed.status(tokens.access_token)).toBe(401);
    expect((await app.refresh(tokens, changed)).error).toMatch(/^invalid_(grant|client)$/);
  });

  const address = { email: "ann@corp.example", email_verified: true };
  it.each([
    ["https://accounts.google.com", "@corp.example", address, 403],
    ["https://accounts.google.com", "@corp.example", { ...address, hd: "corp.example" }, 302],
    ["https://id.example", "@corp.example", { ...address, email_verified: "true" }, 302],
    ["https://id.example", "@corp.example", { email: address.email, hd: "corp.example" }, 403],
    ["https://id.example", "ann@corp.example", { ...address, email_verified: "false" }, 403],
    ["https://id.example", "ann@corp.example", { sub: "ann@corp.example" }, 403],
    ["https://id.example", "*", { nonce: "another sign-in's" }, 502],
    ["https://id.example", "*", { aud: "another-app" }, 502],
  ])(
    "of %s, where %s may enter, with %o gets %i",
    async (issuer, MCP_LOGIN_ALLOW, claims, status) => {
      const provider = mockOpenId(issuer, claims);
      const server = await replica(loginEnv(issuer, { MCP_LOGIN_ALLOW }));
      expect((await (await client(server, provider)).finish()).status).toBe(status);
    },
  );
});

describe("ctx.providerToken()", () => {
  async function expired() {
    const setup = await withGitHub();
    setup.github.expires = true;
    const commits = vi.spyOn(setup.server.store, "commit");
    const first = await setup.app.signIn();
    passMinutes(9 * 60);
    return { ...setup, commits, tokens: await setup.app.refresh(first) };
  }

  it("is refreshed once across replicas, and shows in no record, token or log", async () => {
    const { server, another, github, commits, tokens } = await expired();
    const other = await another();
    const calls = [server, other, server, other].map((at) =>
      at.call(tokens.access_token, "provider"),
    );
    expect(await Promise.all(calls)).toEqual(Array(4).fill({ token: "gho_2" }));
    expect(github.refreshes).toBe(1);
    const all = JSON.stringify([commits.mock.calls, tokens, server.log(), other.log()]);
    const decoded = all.replace(/eyJ[\w-]+/g, (part) => Buffer.from(part, "base64url").toString());
    expect(decoded).toContain("provider-tokens");
    expect(decoded).not.toMatch(/gh[or]_\d"/);
  });

  it("signs the user out if the provider has, but not while it is down", async () => {
    const { server, github, tokens, app } = await expired();
    github.down = true;
    expect((await server.call(tokens.access_token, "provider")).error).toContain("Try again");
    Object.assign(github, { down: false, revoked: true });
    expect((await server.call(tokens.access_token, "provider")).error).toContain("sign in again");
    expect(await server.status(tokens.access_token)).toBe(401);
    expect(await server.call((await app.signIn()).access_token, "provider")).toEqual({
      token: "gho_2",
    });
  });

  it("keeps Google's refresh token when a refresh brings none", async () => {
    const google = mockOpenId("https://accounts.google.com");
    const server = await replica(loginEnv("google", { MCP_LOGIN_ALLOW: "1077" }));
    const app = await client(server, google);
    let tokens = await app.signIn();
    expect(google.asked.get("access_type")).toBe("offline");
    expect(google.asked.has("resource")).toBe(false);
    for (const token of ["access-2", "access-3"]) {
      passMinutes(60);
      tokens = await app.refresh(tokens);
      expect(await server.call(tokens.access_token, "provider")).toEqual({ token });
    }
  });

  it("says what it needs under another kind of auth", async () => {
    const token = "t".repeat(16);
    const server = await replica({ MCP_AUTH: "token", MCP_AUTH_TOKENS: `ann:${token}` });
    expect((await server.call(token, "provider")).error).toContain("MCP_AUTH=login");
  });
});

describe("start-up", () => {
  it.each([
    [{ MCP_LOGIN_ALLOW: "" }, "MCP_LOGIN_ALLOW: is not set"],
    [{ MCP_LOGIN_ALLOW: "octocat" }, "cannot hold GitHub names"],
    [{ MCP_LOGIN_ALLOW: "*@corp.example" }, "write addresses, @domain"],
    [{ MCP_SECRET: "short" }, "needs 32 characters"],
    [{ MCP_LOGIN_PROVIDER: "http://id.example" }, "an issuer's https URL"],
    [{ MCP_PUBLIC_URL: "http://mcp.example/mcp" }, "Plain http works only on loopback"],
  ])("refuses %o", async (change, words) => {
    await expect(replica(loginEnv("github", change))).rejects.toThrow(words);
  });

  it("reports a provider that would get secrets over plain HTTP, also in /readyz", async () => {
    mockOpenId("https://id.example", {}, { token_endpoint: "http://id.example/token" });
    const server = await replica(loginEnv("https://id.example"));
    expect(server.log()).toContain("token_endpoint must use https");
    expect((await server.send("/readyz")).status).toBe(503);
    mockOpenId("https://id.example");
    expect((await server.send("/readyz")).status).toBe(200);
  });
});
