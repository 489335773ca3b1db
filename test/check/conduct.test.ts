// How the checker behaves: what it sends, what it survives and what it leaves.
import { cpSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, test } from "vitest";
import { surveyEras } from "../../src/check/survey.js";
import { scratch } from "../support/cli.js";
import { listen } from "./servers/http.js";
import { result, tool } from "./servers/plain.js";
import { atUrl, events, ids, isRunning, overHttp, overStdio, serverPath } from "./support.js";

describe("over stdio", () => {
  test.each([
    ["gluedNoise", ["stdio-noise"]],
    ["jsonLog", ["stdio-noise"]],
    ["crashLater", ["stdio-crash"]],
    ["brittle", ["legacy-only"]],
    ["endlessLine", ["output-flood"]],
    ["seeded", ["unstable-order"]],
    ["loudStderr", []],
    ["chatty", []],
  ])("%s gives %j", async (fault, expected) => {
    expect(ids(await overStdio(fault))).toEqual(expected);
  });

  test("a server that waits for an answer which we left too soon to give is no fault", async () => {
    const { findings } = await overStdio("asksLate", { patience: { exit: 2 } });
    expect(findings).toMatchObject([{ id: "stdio-lingers", level: "info" }]);
  });

  test("a crash comes with its stderr", async () => {
    expect((await overStdio("crash")).findings[0].stderr).toContain("Error: NOTES_KEY is not set");
  });

  test("a relative path in the command is no fault of the server", async () => {
    const cwd = scratch();
    cpSync(dirname(serverPath("stdio")), join(cwd, "my build"), { recursive: true });
    cpSync(join(dirname(serverPath("stdio")), "../../../package.json"), join(cwd, "package.json"));
    const command = ["node", "my build/stdio.js", "none"];
    expect(await overStdio("", { cwd, command })).toMatchObject({ findings: [], server: "notes" });
  });

  test.each([
    ["stubborn", { timeout: 1 }, ["no-answer"]],
    ["orphan", {}, []],
  ])("no process of a %s server is left", async (fault, patience, expected) => {
    const cwd = scratch();
    expect(ids(await overStdio(fault, { cwd, patience }))).toEqual(expected);
    expect(events(cwd).length).toBeGreaterThan(0);
    await expect
      .poll(() => events(cwd).filter(({ pid }) => isRunning(pid)), { timeout: 20_000 })
      .toEqual([]);
  });
});

describe("over HTTP", () => {
  const called = ({ requests }) =>
    requests
      .filter(({ message }) => message?.method === "tools/call")
      .map(({ message }) => message.params);
  const redirect = (from, location) => (request, response) =>
    request.url === from && response.writeHead(307, { location }).end();
  const bearer = { headers: { authorization: "Bearer fixed" } };

  test("no tool is called but the one that is named, and that once", async () => {
    const server = await listen();
    await atUrl(server.url);
    expect(new Set(called(server).map(({ name }) => name))).toEqual(
      new Set(["mcp_gen_no_such_tool"]),
    );
    const call = { name: "count_notes", arguments: { text: "a" } };
    await atUrl(server.url, { call });
    expect(called(server).filter(({ name }) => name !== "mcp_gen_no_such_tool")).toMatchObject([
      call,
    ]);
  });

  test("a tool that is not listed, or does not answer, is a failed call", async () => {
    const call = { name: "find_notes", arguments: {} };
    expect(ids(await overHttp({}, { call: { ...call, name: "other" } }))).toEqual(["call-failed"]);
    expect(ids(await overHttp({ call() {} }, { call, patience: { call: 0.2 } }))).toEqual([
      "call-failed",
    ]);
  });

  test("no other server is contacted, by redirect or for metadata", async () => {
    const other = await listen();
    const redirected = await overHttp({ intercept: redirect("/mcp", other.url) }, bearer);
    expect(redirected.findings[0].seen[0]).toContain(`a redirect to "${other.url}"`);
    const challenge = () => `Bearer resource_metadata="${other.origin}/metadata"`;
    const pointed = await overHttp({ token: "fixed", challenge, metadata: undefined }, bearer);
    expect(pointed).toMatchObject({ findings: [], notes: [expect.stringContaining("not read")] });
    expect(other.requests).toEqual([]);
  });

  test("a server that is still waking for the first era is not taken to refuse it", async () => {
    const patience = { call: 1 };
    const asleep = { era: "legacy", refusal: { id: "no-answer", seen: "" }, observations: [] };
    const talks = [
      asleep,
      { era: "modern", observations: [] },
      { era: "legacy", observations: [] },
    ];
    expect(await surveyEras("http", { patience }, async () => talks.shift())).toMatchObject({
      eras: ["modern", "legacy"],
      observations: [],
      notes: [expect.stringContaining("second")],
    });
  });

  test("a redirect within the server is followed", async () => {
    const { url } = await listen({ intercept: redirect("/mcp/", "/mcp") });
    expect(await atUrl(`${url}/`)).toMatchObject({ findings: [], server: "notes" });
  });

  test("a legacy session is used and freed", async () => {
    const headers = (message) =>
      message?.method === "initialize" ? { "mcp-session-id": "s1" } : {};
    const { url, requests } = await listen({ eras: ["legacy"], headers });
    await atUrl(url);
    const inSession = requests.filter((request) => request.headers["mcp-session-id"] === "s1");
    const sent = inSession.map(({ method, message }) => message?.method ?? method);
    expect(sent.slice(0, 5)).toEqual([
      "notifications/initialized",
      "tools/list",
      "tools/list",
      "tools/call",
      "DELETE",
    ]);
    // Two more sessions: one to go without credentials, and one without the version header.
    expect(sent.filter((method) => method === "DELETE")).toHaveLength(3);
  });

  test("a fixed token needs no metadata, but without it the 401 leads nowhere", async () => {
    const fixed = { token: "fixed", challenge: () => "Bearer", metadata: undefined };
    expect(ids(await overHttp(fixed, bearer))).toEqual([]);
    expect(ids(await overHttp(fixed))).toEqual(["http-unauthorized", "http-auth-metadata"]);
  });

  test("without a token, a sound sign-in is told from a broken one", async () => {
    const said = async (changes) => JSON.stringify(await overHttp({ token: "fixed", ...changes }));
    const naming = (issuer, more) => ({
      metadata: (origin) => ({
        resource: `${origin}/mcp`,
        authorization_servers: [issuer ?? origin],
        ...more,
      }),
    });
    expect(await said(naming())).toContain("can begin to sign in");
    const noPkce = { issuer: { code_challenge_methods_supported: [] } };
    expect(await said({ ...naming(), ...noPkce })).not.toContain("can begin to sign in");
    const elsewhere = "https://id.example";
    expect(await said(naming(elsewhere))).toMatch(/id\.example.*not contacted.*MCP_OAUTH_SCOPES/);
    expect(await said(naming(elsewhere, { scopes_supported: ["a"] }))).not.toContain(
      "MCP_OAUTH_SCOPES",
    );
  });

  test("metadata that names the bare origin is a warning", async () => {
    const metadata = (origin) => ({ resource: origin, authorization_servers: [origin] });
    const { findings } = await overHttp({ token: "fixed", metadata }, bearer);
    expect(findings).toMatchObject([{ id: "http-auth-resource", level: "warning" }]);
  });

  test("a reflected origin is wildcard CORS", async () => {
    const headers = (_, { origin }) => (origin ? { "access-control-allow-origin": origin } : {});
    expect(ids(await overHttp({ headers }))).toEqual(["http-wildcard-cors"]);
  });

  test("the right error with the wrong status is found", async () => {
    expect(ids(await overHttp({ errorStatus: 200 }))).toEqual([
      "unsupported-version-code",
      "missing-meta-code",
    ]);
  });

  test("pages are followed, but not for ever", async () => {
    const list =
      (last) =>
      (_, cursor = "0") =>
        result({
          tools: [tool({ name: `t${cursor}` })],
          nextCursor: cursor === last ? undefined : `${+cursor + 1}`,
        });
    expect(await overHttp({ list: list("2") })).toMatchObject({
      findings: [],
      transports: [{ tools: 3 }],
    });
    const { findings } = await overHttp(
      { eras: ["modern"], list: list() },
      { ignore: ["modern-only"] },
    );
    expect(findings).toMatchObject([
      { id: "endless-pages", seen: ["It went on after 1,000 pages"] },
    ]);
  });

  test.each([false, true])("a list of 10 MB is no flood (streamed: %s)", async (streams) => {
    const outputSchema = { type: "object", description: "d".repeat(350_000) };
    const tools = Array.from({ length: 30 }, (_, n) => tool({ name: `t${n}`, outputSchema }));
    expect(await overHttp({ streams, tools: () => tools })).toMatchObject({
      findings: [],
      transports: [{ tools: 30 }],
    });
  });

  test("the tools are listed as to a client that has every capability", async () => {
    const { url, requests } = await listen();
    await atUrl(url);
    const paramsOf = (method) =>
      requests.findLast(({ message }) => message?.method === method).message.params;
    const all = { roots: {}, sampling: {}, elicitation: { form: {}, url: {} } };
    expect(paramsOf("initialize").capabilities).toMatchObject({ ...all, tasks: {} });
    expect(paramsOf("tools/list")._meta).toMatchObject({
      "io.modelcontextprotocol/clientCapabilities": {
        ...all,
        extensions: { "io.modelcontextprotocol/tasks": {} },
      },
    });
  });

  const pouring = (type, text) => (_, response) => {
    const pour = () => response.write(text, (error) => error || pour());
    response.writeHead(200, { "content-type": type });
    pour();
    return true;
  };
  const deep = `{"jsonrpc":"2.0","id":1,"result":${"[".repeat(1e5)}${"]".repeat(1e5)}}`;

  test.each([
    ["says nothing", () => true, "no-answer", 0.3],
    [
      "sends only heartbeats",
      (_, response) =>
        response.writeHead(200, { "content-type": "text/event-stream" }).write(":\n\n"),
      "no-answer",
      0.3,
    ],
    ["sends an endless body", pouring("application/json", " ".repeat(65_536)), "output-flood", 50],
    [
      "sends endless events",
      pouring("text/event-stream", "data: {}\n\n".repeat(100)),
      "output-flood",
      50,
    ],
    [
      "nests without end",
      (_, response) => response.writeHead(200, { "content-type": "application/json" }).end(deep),
      "output-flood",
      50,
    ],
    ["is a web page", (_, response) => response.end("<html>"), "not-mcp", 50],
    ["hangs up", (request) => request.socket.destroy(), "http-unreachable", 50],
  ])("a server that %s gets a finding", async (_, intercept, id, timeout) => {
    expect(ids(await overHttp({ intercept }, { patience: { timeout } }))).toEqual([id]);
  });
});
