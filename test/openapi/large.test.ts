// Choosing from a large document, and what a later import may add to its API.
import { join } from "node:path";
import { execa } from "execa";
import { expect, test } from "vitest";
import { draftProject } from "../../src/commands/create.js";
import { importOpenApi } from "../../src/commands/import-openapi/index.js";
import { smokeCall } from "../../src/targets/typescript/starters.js";
import { mcpGen, scratch } from "../support/cli.js";
import { build, generate, script } from "../support/project.js";
import { body, openapi, ref, save, string } from "./support.js";

const draft = () =>
  draftProject({ directory: join(scratch(), "shop"), answers: {}, tools: { sets: [], own: [] } });
const document = (paths, more) => save({ "api.json": openapi(paths, more) });
const times = (count, make) => Object.fromEntries(Array.from({ length: count }, (_, n) => make(n)));
const source = document({
  "/v1/cats": { get: {}, post: {} },
  "/v1/cats/{cat}/toys": { get: {} },
  "/v1/catsup": { get: {} },
});

test.each([
  [{ path: ["/v1/cats"] }, ["GET /v1/cats", "POST /v1/cats", "GET /v1/cats/{cat}/toys"]],
  [{ path: ["V1/cats/"], readOnly: true }, ["GET /v1/cats", "GET /v1/cats/{cat}/toys"]],
  [{ path: ["/v1/*/{id},/v1/catsup"] }, ["GET /v1/cats/{cat}/toys", "GET /v1/catsup"]],
])("%j chooses %j", async (options, operations) => {
  const { added } = await importOpenApi(await draft(), { source, ...options });
  expect(added.map(({ operation }) => operation)).toEqual(operations);
});

test("a path that matches nothing lists those that there are", async () => {
  await expect(importOpenApi(await draft(), { source, path: ["/dogs"] })).rejects.toThrow(
    "/v1/cats (3), /v1/catsup (1)",
  );
});

test("a large list is offered tool search, with which it needs no selection", async () => {
  const many = document(times(41, (n) => [`/p${n}`, { get: {} }]));
  const plain = await importOpenApi(await draft(), { source: many, all: true });
  expect(plain.notes.join()).toContain("--with tool-search");

  const ask = { tools: async (entries) => entries, toolSearch: async () => true };
  for (const [options, questions] of [[{ with: ["tool-search"] }], [{}, ask]]) {
    const project = await draft();
    const { added, notes } = await importOpenApi(project, { source: many, ...options }, questions);
    expect(added).toHaveLength(41);
    expect(notes.join()).not.toContain("tool-search");
    expect(project.files.read("src/runtime/features.ts")).toContain("[toolSearch]");
    expect(project.files.read("package.json")).toContain("minisearch");
  }
});

test("one tool that is too large to use is named", async () => {
  const wide = (schema) => ({ properties: times(60, (n) => [`field${n}`, schema]) });
  const components = { schemas: { A: wide(ref("B")), B: wide(string) } };
  const fanned = document({ "/a": { post: body(ref("A")) } }, { components });
  const { notes } = await importOpenApi(await draft(), { source: fanned });
  expect(notes.join()).toMatch(/Too large .*post_a \(about [\d,]+ tokens\)/);
});

test("an import never replaces a header in the API's file", async () => {
  const project = await draft();
  await importOpenApi(project, { source, header: ["X-Version: 1"] });
  await expect(importOpenApi(project, { source, header: ["X-Version: 2"] })).rejects.toThrow(
    /yourself:\nheaders: .*"2"/,
  );
});

test(
  "a second import signs in the tools of the first, and the server names the secret",
  { timeout: 120_000 },
  async () => {
    const cwd = await generate(
      ["--openapi", source, "--transport", "stdio", "--store", "memory"],
      "shop",
    );
    const flags = ["--credential", "header:X-Key", "--with", "tool-search"];
    const { stdout } = await mcpGen(["import-openapi", source, ...flags], { cwd });
    expect(stdout).toMatch(/in \.env: SHOP__PETS_KEY.*npm install && npm run build/s);
    await script(cwd, "test");
    const described = await execa(process.execPath, [await build(cwd), "--describe"]);
    expect(JSON.parse(described.stdout).settings).toMatchObject([
      { name: "SHOP__PETS_BASE_URL", required: false, secret: false },
      { name: "SHOP__PETS_KEY", required: true, secret: true },
    ]);
  },
);

test("with tool search, the smoke test calls a starter through a tool that is listed", async () => {
  const project = await draftProject({
    directory: join(scratch(), "shop"),
    answers: { features: ["tool-search"] },
    tools: { sets: ["hello"], own: [] },
  });
  expect(smokeCall(project)).toEqual({
    name: "call_read_tool",
    arguments: { name: "hello", arguments: { name: "world" } },
  });
});
