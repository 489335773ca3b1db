// What commands do to .env, and what that means for the server.
import { chmodSync, statSync } from "node:fs";
import { join } from "node:path";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { parse } from "dotenv";
import fc from "fast-check";
import { describe, expect, onTestFinished, test } from "vitest";
import { draftProject } from "../../src/commands/create.js";
import { describeProject } from "../../src/commands/register.js";
import { upgradeProject } from "../../src/commands/upgrade.js";
import { answersFrom, authChoices } from "../../src/core/answers.js";
import { withoutSetting, withSetting } from "../../src/core/dotenv.js";
import { serveHttp } from "../deploy/support.js";
import { mcpGen, scratch } from "../support/cli.js";
import { build, generate } from "../support/project.js";
import { read, write } from "./support.js";

/** A project in memory, with this .env if one is given. */
async function drafted(flags, env) {
  const tools = { sets: [], own: [] };
  const { storeUrl } = flags;
  const project = await draftProject({
    directory: scratch(),
    answers: answersFrom(flags),
    tools,
    storeUrl,
  });
  if (env !== undefined) project.files.write(".env", env);
  return project;
}

async function upgraded(project, flags) {
  const { notes } = await upgradeProject(project, answersFrom(flags), flags.storeUrl);
  return { notes: notes.join("\n"), env: parse(project.files.read(".env") ?? "") };
}

const oddLines = [
  "   ",
  "  # note",
  "no equals sign",
  "NOTE= ",
  "export A = 'b' # c",
  "# MCP_AUTH=oauth",
  "MY_MCP_AUTH=x",
  'PEM="one\nMCP_AUTH=oauth\nthree"',
];
const spellings = [
  "MCP_AUTH=none",
  " export MCP_AUTH = 'none' # mine",
  "MCP_AUTH: none",
  'MCP_AUTH="\nnone"',
];

describe("odd files", () => {
  test.each(oddLines)("a setting after %j is read and changed", async (line) => {
    const text = `\uFEFF${line}\nPORT=4000\n${line}\nMCP_AUTH=none`.replaceAll("\n", "\r\n");
    const project = await drafted({}, text);
    expect(describeProject(project)).toMatchObject({
      url: "http://127.0.0.1:4000/mcp",
      needsToken: false,
    });

    const { env } = await upgraded(project, { auth: "token" });

    expect(env).toEqual({
      ...parse(text),
      MCP_AUTH: "token",
      MCP_AUTH_TOKENS: expect.stringMatching(/^local:/),
    });
    expect(project.files.read(".env")).toMatch(/^\uFEFF([^\n]*\r\n)+$/);
  });

  test("an edit changes its own setting and no other, and deletes no text", () => {
    const lines = fc.array(fc.constantFrom(...oddLines, ...spellings, ""), { maxLength: 8 });
    fc.assert(
      fc.property(lines, (chosen) => {
        const text = chosen.join("\n");
        const { MCP_AUTH: _, ...others } = parse(text);
        expect(parse(withoutSetting(text, "MCP_AUTH"))).toEqual(others);
        const after = withSetting(text, "MCP_AUTH", "a #'b");
        expect(parse(after)).toEqual({ ...others, MCP_AUTH: "a #'b" });
        for (const line of text.split("\n")) expect(after).toContain(line.trim());
      }),
      { seed: 1, numRuns: 500 },
    );
  });

  test("an edit that an open quote would swallow is refused", () => {
    expect(() => withSetting("A='open\n", "B", "x#y'")).not.toThrow();
    expect(() => withSetting("A='open\n", "B", "#y")).toThrow(/quote that is not closed/);
  });
});

test("upgrade --auth token shuts the server, and its owner keeps the data", async () => {
  const root = await generate(["--auth", "none"]);
  write(root, ".env", "MCP_STORE_URL=sqlite:data.db\nMCP_AUTH=none\nMCP_DRAIN_DELAY_SECONDS=0\n");
  chmodSync(join(root, ".env"), 0o644);
  await build(root);
  async function connect(url, headers) {
    const client = new Client({ name: "test", version: "1" });
    await client.connect(
      new StreamableHTTPClientTransport(new URL(url), { requestInit: { headers } }),
    );
    onTestFinished(() => client.close());
    return async (name, input) => client.callTool({ name, arguments: input });
  }
  const anonymous = await connect(await serveHttp(root));
  const { basket_id } = (await anonymous("create_basket", {})).structuredContent;

  expect((await mcpGen(["upgrade", "--auth", "token"], { cwd: root })).exitCode).toBe(0);

  expect(statSync(join(root, ".env")).mode & 0o777).toBe(0o600);
  // Even without a new build.
  const url = await serveHttp(root);
  expect((await fetch(url, { method: "POST" })).status).toBe(401);
  const token = parse(read(root, ".env")).MCP_AUTH_TOKENS.split(":")[1];
  const owner = await connect(url, { Authorization: `Bearer ${token}` });
  const added = await owner("add_item", {
    basket_id,
    sku: "tea",
    quantity: 1,
    idempotency_key: "first-item",
  });
  expect(added.isError).toBeFalsy();
});

test(".env.example names every kind of auth", async () => {
  const [comment] = /.*(?=\n# MCP_AUTH=)/.exec((await drafted({})).files.read(".env.example"));
  for (const kind of authChoices) expect(comment).toContain(kind);
});

describe("a change of auth", () => {
  const tokens = (pattern) => ({ MCP_AUTH_TOKENS: expect.stringMatching(pattern) });

  test.each([
    [{ transport: "stdio" }, "", { transport: "both" }, tokens(/^local:\w{48}$/)],
    [
      {},
      "MCP_AUTH=none\nMCP_AUTH_TOKENS=ann:a",
      { auth: "token" },
      { MCP_AUTH: "token", ...tokens(/^ann:a,local:\w{48}$/) },
    ],
    [
      { auth: "none" },
      "MCP_AUTH_TOKENS=local:a\nMCP_ALLOW_UNAUTHENTICATED=true",
      { auth: "token" },
      { MCP_AUTH: "token", MCP_AUTH_TOKENS: "local:a" },
    ],
    [{}, "", { auth: "token" }, tokens(/^me:\w{48}$/)],
    [{}, "MCP_AUTH=token", { auth: "none" }, {}],
    [{ auth: "none" }, "MCP_AUTH=None", { auth: "oauth" }, { MCP_AUTH: "oauth" }],
    [{ transport: "stdio" }, "MCP_AUTH=none", { auth: "oauth", transport: "http" }, {}],
    [{ auth: "none" }, "MCP_AUTH=oauth", { description: "New." }, { MCP_AUTH: "oauth" }],
  ])("%j with %j, then %j", async (from, text, to, expected) => {
    const project = await drafted(from, text);

    expect((await upgraded(project, to)).env).toEqual(expected);
    const once = project.files.read(".env");
    await upgraded(project, to);
    expect(project.files.read(".env")).toBe(once);
  });

  test.each([
    [{ auth: "none" }, { auth: "oauth" }, /"local", and no other user sees it/],
    [{ transport: "stdio" }, { transport: "both", auth: "oauth" }, /no other user sees it/],
    [{}, { auth: "oauth" }, /stored under --auth token is not deleted/],
    [{}, { transport: "stdio" }, /stored under --auth token is not deleted/],
  ])("%j, then %j, says where the data is", async (from, to, note) => {
    expect((await upgraded(await drafted(from), to)).notes).toMatch(note);
  });

  test.each([
    [{ auth: "login" }, true],
    [{ auth: "token" }, true],
    [{ auth: "none" }, false],
    [{ description: "New." }, false],
    [{ auth: "login", transport: "both" }, false],
  ])("on stdio, %j says that auth needs HTTP: %s", async (to, says) => {
    const { notes } = await upgraded(await drafted({ transport: "stdio" }), to);
    expect(notes.includes("applies only to HTTP")).toBe(says);
  });
});

describe("the database of compose.yaml", () => {
  const url = "postgres://me:hunter2@db.example/notes";
  const isBundled = ({ files }) => files.read("compose.yaml").includes("image: postgres");

  test("follows --store-url, stays through other upgrades, and comes back without a URL", async () => {
    const project = await drafted({ store: "postgres" });

    expect((await upgraded(project, { storeUrl: url })).notes).toContain("does not move");
    expect(isBundled(project)).toBe(false);
    await upgraded(project, { store: "postgres" });
    project.files.delete(".env");
    await upgraded(project, { description: "New." });
    expect(isBundled(project)).toBe(false);

    const { env } = await upgraded(project, { store: "postgres" });
    expect(isBundled(project)).toBe(true);
    expect(env.MCP_STORE_URL).toContain(`:${env.POSTGRES_PASSWORD}@127.0.0.1`);
  });

  test("is the one that .env already names, when the store changes", async () => {
    const project = await drafted({}, `MCP_STORE_URL=${url}`);
    await upgraded(project, { store: "postgres" });
    expect(isBundled(project)).toBe(false);
  });

  test("on stdio, a database of your own needs no compose.yaml", async () => {
    const { files } = await drafted({ transport: "stdio", storeUrl: "redis://db.example" });
    expect(files.read("compose.yaml")).toBeUndefined();
    expect(files.read("DEVELOPING.md")).not.toContain("docker");
    expect(files.read(".env.example")).toContain("\n# MCP_STORE_ALLOW_LOSS=true\n");
  });
});
