// A project for Workers, as its author and mcp-gen meet it.
import { appendFileSync, existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { draftProject } from "../../src/commands/create.js";
import { parseToolList } from "../../src/core/tool-list.js";
import { cachedInspector } from "../check/inspector.js";
import { write } from "../generator/support.js";
import { createMcpServer, scratch } from "../support/cli.js";
import { command, create, generate, isNodeTooOld, lacksNode, run } from "./support.js";

test.runIf(isNodeTooOld)("an old Node is refused before anything is written", async () => {
  const folder = scratch();
  const { exitCode, stderr } = await createMcpServer([join(folder, "a"), "--platform", "workers"]);
  expect([exitCode, readdirSync(folder)]).toEqual([2, []]);
  expect(stderr).toContain("needs Node 22.19.0 or later");
});

test("a project for Node holds no Workers code", async () => {
  const answers = { auth: "login", packageManager: "pnpm" };
  const { files } = await draftProject({ directory: "a", answers, tools: parseToolList("shop") });
  const ofWorkers = /cloudflare:|wrangler|DurableObject|durable-object|pnpm-workspace\.yaml$/i;
  const found = files.changes().filter(({ path, text }) => ofWorkers.test(`${text} ${path}`));
  expect(found.map(({ path }) => path)).toEqual([]);
});

describe.skipIf(lacksNode())("a project for Workers", () => {
  let root;
  const read = (path) => readFileSync(join(root, path), "utf8");
  const mcpGen = (line) => command("mcp-gen", root, line.split(" "));

  beforeAll(async () => {
    root = await generate(["--auth", "login", "--with", "tool-search,views"]);
    const bucket = '  "r2_buckets": [{ "binding": "FILES", "bucket_name": "files" }],\n}\n';
    write(root, "wrangler.jsonc", read("wrangler.jsonc").replace(/\}\n$/, bucket));
    appendFileSync(
      join(root, "src/services.ts"),
      "\n// @ts-expect-error A bucket is no number.\nexport const size = (env: Env): number => env.FILES;\n",
    );
    await Promise.all([run(root, "npm", ["run", "build"]), cachedInspector()]);
  });

  test.for([
    ["--transport stdio", "serves only HTTP"],
    ["--language go", "needs --language typescript"],
    ["--store redis", "SQLite Durable Objects"],
    ["--store-url memory:", "SQLite Durable Objects"],
    ["--registry-name io.github.ann/notes", "npm package"],
  ])("refuses %s", async ([flags, reason]) => {
    const folder = scratch();
    const { exitCode, all } = await create(join(folder, "a"), flags.split(" "));
    expect([exitCode, readdirSync(folder)]).toEqual([2, []]);
    expect(all).toContain(reason);
  });

  test("passes its own lint and tests, and holds nothing of Node's host", async () => {
    await run(root, "npm", ["run", "lint"]);
    expect((await run(root, "npm", ["test"])).stdout).toMatch(/Tests +\d+ passed/);
    const ofNode = [".env", "Dockerfile", "src/runtime/hosts/node", "scripts/dev"];
    expect(ofNode.filter((path) => existsSync(join(root, path)))).toEqual([]);
    expect(read(".dev.vars")).toMatch(/^MCP_SECRET=\w{48}$/m);
  });

  test("the Inspector signs in and calls a tool in both eras, on a throwaway store", async () => {
    const { stdout } = await mcpGen("check --inspector --json");
    expect(JSON.parse(stdout).cells).toMatchObject([
      { era: "modern", ok: true, called: expect.any(String) },
      { era: "legacy", ok: true, called: expect.any(String) },
    ]);
    expect(existsSync(join(root, ".wrangler/state"))).toBe(false);
  });

  test("the build holds the views' pages", () => {
    expect(read("build/index.js")).toMatch(/<!doctype html>.*ui\/initialize/is);
  });

  test("advice fits a Worker", async () => {
    expect((await mcpGen("register cursor --transport stdio")).all).toContain("serves only HTTP");
    const saved = read(".dev.vars");
    onTestFinished(() => write(root, ".dev.vars", saved));
    appendFileSync(join(root, ".dev.vars"), Buffer.from("PORT=1", "utf16le"));
    expect((await mcpGen("upgrade --auth token --dry-run")).all).toContain("In .dev.vars, some");
  });

  test("bundle and another store are refused, and no diff shows a secret", async () => {
    expect((await mcpGen("bundle")).all).toContain("A Workers project cannot be bundled.");
    expect((await mcpGen("upgrade --store postgres")).all).toContain("SQLite Durable Objects");
    const { all } = await mcpGen("upgrade --auth token --dry-run");
    expect(all).toContain("The token for HTTP clients is in .dev.vars.");
    expect(all).not.toContain(/MCP_SECRET=(\w+)/.exec(read(".dev.vars"))[1]);
  });
});
