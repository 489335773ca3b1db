import { describe, expect, test } from "vitest";
import { planForeignTool } from "../../src/targets/typescript/foreign/plan.js";
import { survey } from "../../src/targets/typescript/foreign/survey.js";
import { factory, project, returned, v1, v2 } from "./fixtures.js";

const spec = { name: "find", description: "Finds.", effect: "read", input: [] };
const sdk = `import { McpServer } from "${v2}";`;
const ours = 'import { registerFindTool } from "./tools/find.js";';

async function planned(files, packages) {
  const { plan, ...rest } = await planForeignTool(survey(project(files, packages)), spec);
  return { ...rest, files: Object.fromEntries(plan.changes.map(({ path, text }) => [path, text])) };
}

describe("the splice", () => {
  test.each([
    ["const s = new McpServer(a);", "const s = new McpServer(a);\nregisterFindTool(s);"],
    [
      "export const s: McpServer = new McpServer(a); // ours\ngo();",
      "export const s: McpServer = new McpServer(a); // ours\nregisterFindTool(s);\ngo();",
    ],
    [
      "class A {\n\tconstructor() {\n\t\tthis.#s = new McpServer(a);\n\t}\n}",
      "class A {\n\tconstructor() {\n\t\tthis.#s = new McpServer(a);\n\t\tregisterFindTool(this.#s);\n\t}\n}",
    ],
    [
      "const s = new McpServer(a); s.connect(t);",
      "const s = new McpServer(a); registerFindTool(s); s.connect(t);",
    ],
    [
      "const s = new McpServer(a); /* one\ntwo */",
      "const s = new McpServer(a); registerFindTool(s); /* one\ntwo */",
    ],
    [
      "class A { accessor s = new McpServer(a) }",
      "class A { accessor s = registerFindTool(new McpServer(a)) }",
    ],
    ["serve(() => new McpServer(a));", "serve(() => registerFindTool(new McpServer(a)));"],
    ["if (!s) s = new McpServer(a);", "if (!s) s = registerFindTool(new McpServer(a));"],
    ["s ??= new McpServer(a);", "s ??= registerFindTool(new McpServer(a));"],
    ["class A { s = new McpServer(a) }", "class A { s = registerFindTool(new McpServer(a)) }"],
    [
      '// 🙂 new McpServer()\nconst t = "new McpServer()", s = new McpServer(a);',
      '// 🙂 new McpServer()\nconst t = "new McpServer()", s = registerFindTool(new McpServer(a));',
    ],
  ])("%j", async (before, after) => {
    const { files } = await planned({ "src/index.ts": `${sdk}\n${before}` });
    expect(files["src/index.ts"]).toBe(`${sdk}\n${ours}\n${after}`);
  });

  test.each([
    [`import { McpServer as Mcp } from "${v2}";`, "Mcp"],
    [`import * as mcp from "${v2}";`, "mcp.McpServer"],
  ])("follows %s", async (line, name) => {
    const { files } = await planned({ "src/index.ts": `${line}\nlet s = new ${name}(a);\n` });
    expect(files["src/index.ts"]).toBe(
      `${line}\n${ours}\nlet s = new ${name}(a);\nregisterFindTool(s);\n`,
    );
  });

  test("keeps the semicolon that the next line relies on, in a file that mostly has none", async () => {
    const text = `${sdk.slice(0, -1)}\nconst s = new McpServer(a);\n(async () => {})()`;
    const { files } = await planned({ "src/index.ts": text });
    expect(files["src/index.ts"]).toContain("\nregisterFindTool(s);\n(async");
  });

  test("a BOM, a shebang and CRLF give the same edit", async () => {
    const saved = (text) => `\uFEFF#!/usr/bin/env node\n${text}`.replaceAll("\n", "\r\n");
    const clean = (await planned(factory)).files;
    const { files } = await planned({ "src/index.ts": saved(factory["src/index.ts"]) });
    expect(files["src/index.ts"]).toBe(saved(clean["src/index.ts"]));
    expect(files["src/tools/find.ts"]).toBe(clean["src/tools/find.ts"].replaceAll("\n", "\r\n"));
  });

  test("passes over tests, build output and nested packages", async () => {
    const text = factory["src/index.ts"];
    const others = ["src/a.test.ts", "test/a.ts", "dist/a.ts", "src/__tests__/a.ts", "demo/a.ts"];
    const { files } = await planned({
      ...factory,
      ...Object.fromEntries(others.map((path) => [path, text])),
      "demo/package.json": "{}",
    });
    expect(Object.keys(files)).toEqual(["src/tools/find.ts", "src/index.ts"]);
  });
});

describe("the tool file", () => {
  test("takes the project's quotes, semicolons, indentation and import endings", async () => {
    const { files } = await planned(returned, { [v1]: v1, zod: "zod3" });
    expect(files["src/server.ts"]).toContain(
      "import { registerFindTool } from './tools/find.ts'\n",
    );
    expect(files["src/tools/find.ts"]).toContain(
      `import type { McpServer } from '${v1}/server/mcp.js'\nimport { z } from 'zod'\n`,
    );
    expect(files["src/tools/find.ts"]).toContain("= server.registerTool(\n        'find',");
  });

  test("does not promise that an idempotent tool only adds", async () => {
    const tool = { ...spec, effect: "idempotent" };
    const { plan } = await planForeignTool(survey(project(factory)), tool);
    expect(plan.changes[0].text).toMatch(/idempotentHint: true,\s+destructiveHint: true/);
  });

  test("joins the project's tools, and imports zod as they do", async () => {
    const { files } = await planned({
      "src/mcp/server.ts": `${sdk}\nimport "x";\nnew McpServer(a);`,
      "src/tools/a.ts": 'import * as z from "zod/v4";\nimport { b } from "./b";',
    });
    expect(files["src/mcp/server.ts"]).toContain('from "../tools/find";');
    expect(files["src/tools/find.ts"]).toContain('import * as z from "zod/v4";');
  });
});

test.each(["ListToolsRequestSchema", '"tools/call"'])("warns of a handler for %s", async (key) => {
  const text = `${sdk}\nconst s = new McpServer(a);\ns.server.setRequestHandler(${key}, own);`;
  const { notes } = await planned({ "src/index.ts": text });
  expect(notes).toEqual([expect.stringContaining("src/index.ts sets its own")]);
});

test("every entry that makes a server gets the tool, and a note says so", async () => {
  const text = factory["src/index.ts"];
  const { files, notes } = await planned({
    "src/http.ts": text,
    "src/stdio.ts": text,
    "examples/small.ts": text,
  });
  expect(Object.keys(files)).toEqual(["src/tools/find.ts", "src/http.ts", "src/stdio.ts"]);
  expect(notes).toEqual([
    expect.stringMatching(/does not get the tool.*examples\/small.ts:5/),
    expect.stringContaining("src/http.ts:5, src/stdio.ts:5"),
  ]);
});

test("follows a subclass into the file that constructs it", async () => {
  const { files } = await planned({
    "src/base.ts": `${sdk}\nexport class Ours extends McpServer {}`,
    "src/index.ts": 'import { Ours } from "./base.js";\nconst s = new Ours(a);',
  });
  expect(files["src/index.ts"]).toContain("new Ours(a);\nregisterFindTool(s);");
});

test.each([
  ["(s) => {\n  go(s);\n}", "(s) => {\n  registerFindTool(s);\n  go(s);\n}"],
  ["async function (s) { go(s) }", "async function (s) { registerFindTool(s); go(s) }"],
  ["(s) => (go(s))", "(s) => { registerFindTool(s); return (go(s)); }"],
  ["setUp", "(mcpServer) => setUp(registerFindTool(mcpServer))"],
])("mcp-handler given %j", async (before, after) => {
  const line = 'import { createMcpHandler } from "mcp-handler";';
  const { files } = await planned({ "app/route.ts": `${line}\ncreateMcpHandler(${before}, {});` });
  expect(files["app/route.ts"]).toBe(`${line}\n${ours}\ncreateMcpHandler(${after}, {});`);
});

test.each([
  [`${sdk}\nmake(McpServer);`, "No file builds", "registerFindTool(server);"],
  [
    'import { createMcpHandler } from "mcp-handler";\ncreateMcpHandler(make());',
    "src/index.ts:2 cannot be edited safely",
    "registerFindTool(server);",
  ],
  [
    `import { Server } from "${v2}";\nnew Server(a).setRequestHandler("tools/list", list);`,
    "capability",
    'server.setRequestHandler("tools/call", alsoCallFindTool(',
  ],
])("for %j it writes only the file, and gives the lines to add", async (text, reason, line) => {
  const { files, manual } = await planned({ "src/index.ts": text });
  expect(Object.keys(files)).toEqual(["src/tools/find.ts"]);
  expect(manual.reason).toContain(reason);
  expect(manual.lines.join("\n")).toContain('from "./tools/find.js";');
  expect(manual.lines.at(-1)).toContain(line);
});

test.each([
  ['const name = "find"; s.registerTool(name, {}, run);', ""],
  ["const name = `find` as const; s.tool(name, run);", ""],
  ['import { A as B } from "./names.js"; s.registerTool(B, {}, run);', 'export const A = "find";'],
  ["s.registerTool(Names.FIND, {}, run);", 'export enum Names { FIND = "find" }'],
  ['for (const n of ["a", "find"]) s.registerTool(n, {}, run);', ""],
  ["for (const t of all) s.registerTool(t.name, t, t.run);", 'export default { name: "find" };'],
])("finds the name in %j", async (use, names) => {
  const files = { ...factory, "src/a.ts": use, "src/names.ts": names };
  await expect(planned(files)).rejects.toThrow("already has the tool find");
});

test.each([
  ["const add = (name) => s.registerTool(name, {}, run);", 'add("find");'],
  ['const name = "theirs"; function add(name) { s.tool(name, run); }', "add(`Find`);"],
  ["for (const n of names) s.registerTool(n, {}, run);", 'export const names = ["find"];'],
  ["for (const [n, t] of entries(all)) s.tool(n, t.run);", "export default { find: { title } };"],
])("does not connect a tool whose name %j may register", async (use, names) => {
  const { files, manual } = await planned({ ...factory, "src/a.ts": use, "src/b.ts": names });
  expect(Object.keys(files)).toEqual(["src/tools/find.ts"]);
  expect(manual.reason).toContain("src/b.ts");
  expect((await planned({ ...factory, "src/a.ts": use })).manual).toBeUndefined();
});

test("a patch of the class is not taken for the server", async () => {
  const text = `${sdk}\nMcpServer.prototype.registerTool = traced;\nconst s = new McpServer(a);`;
  expect((await planned({ "src/index.ts": text })).files["src/index.ts"]).toBe(
    `${text.replace("\n", `\n${ours}\n`)}\nregisterFindTool(s);`,
  );
});

test("refuses where the zod that the tool imports would not be found", async () => {
  await expect(planned(returned, { [v1]: v1 })).rejects.toThrow("Add zod");
});

test.each([
  [{ type: "module", scripts: { start: "node --watch src/index.ts" } }, "", "find.ts"],
  [{ scripts: { start: "ts-node src/index.ts" } }, "", "find"],
  [{ type: "module", scripts: { start: "tsx src/index.ts" } }, "", "find.js"],
  [{ type: "module" }, 'import page from "./page.html";', "find.js"],
])("a first import of a module resolves with %j %s", async (manifest, line, file) => {
  const { files } = await planned({
    "package.json": JSON.stringify(manifest),
    "src/index.ts": `${line}\n${factory["src/index.ts"]}`,
  });
  expect(files["src/index.ts"]).toContain(`from "./tools/${file}";`);
});

test.each([
  ["send-mail", "find-user"],
  ["sendMail", "findUser"],
  ["send_mail", "find_user"],
])("beside %s it adds %s, and no twin", async (theirs, expected) => {
  const found = survey(project({ ...factory, "src/a.ts": `s.tool("${theirs}", run);` }));
  const { name, plan } = await planForeignTool(found, { ...spec, name: "find_user" });
  expect(name).toBe(expected);
  expect(plan.changes[0].text).toContain(`"${expected}",`);
  await expect(planForeignTool(found, { ...spec, name: "send_mail" })).rejects.toThrow(theirs);
});

test("at a monorepo's root it names the packages that have a server", async () => {
  const files = {
    "packages/a/package.json": "{}",
    "packages/a/index.ts": factory["src/index.ts"],
    "packages/b/package.json": "{}",
    "packages/b/index.ts": "export {};",
  };
  await expect(planned(files)).rejects.toThrow(/these packages:\n {2}packages\/a$/);
});

test.each([
  [{ "src/index.ts": factory["src/index.ts"] + " ".repeat(2 ** 21) }, "larger than the 2 MB"],
  [{ "src/index.js": factory["src/index.ts"] }, "src/index.js is JavaScript"],
  [{ "src/index.ts": "export {};" }, "no TypeScript file in it imports"],
  [{ "src/index.ts": `${sdk}\nconst = ;` }, /src\/index\.ts does not parse: .*\(2:6\)/],
  [{ ...factory, "src/a.ts": "s.tool(\n'find', run)" }, "src/a.ts already has the tool find"],
  [{ "src/index.ts": Buffer.from(`${factory["src/index.ts"]}// é`, "latin1") }, "not UTF-8"],
  [{ ...returned, "package.json": `{"dependencies":{"${v1}":"1.0.4"}}` }, "1.13 or later"],
])("refusal %#", async (files, message) => {
  await expect(planned(files)).rejects.toThrow(message);
});
