import { mkdirSync, readdirSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { execa } from "execa";
import { expect, test, vi } from "vitest";
import { editJson, read, write } from "../generator/support.js";
import { scratch } from "../support/cli.js";
import { build, generate, script } from "../support/project.js";
import { addTool, connect, shipped, small } from "./support.js";

const fs = 'import { readdirSync, readFileSync } from "node:fs"; import { join } from "node:path";';

test("data files, workers, log transports and workspace packages work without the source", async () => {
  const root = await generate(small);
  write(root, "src/tools/rates.csv", "eur,1");
  addTool(
    root,
    "beside",
    fs,
    'return readFileSync(new URL("./rates.csv", import.meta.url), "utf8");',
  );
  write(root, "data/a.txt", "A");
  write(root, "data/b.txt", "B");
  write(root, "data/.env", "SECRET=1");
  write(root, "data/own.sqlite", "rows");
  addTool(
    root,
    "folder",
    `${fs} const data = join(import.meta.dirname, "../../data");`,
    'return readdirSync(data).map((name) => readFileSync(join(data, name), "utf8")).join();',
  );
  write(root, "src/tools/table.json", '{ "n": 7 }');
  addTool(
    root,
    "required",
    'import { createRequire } from "node:module"; const require = createRequire(import.meta.url);',
    'return String(require("./table.json").n);',
  );
  write(
    root,
    "src/tools/work.ts",
    'import { parentPort } from "node:worker_threads"; import { z } from "zod"; parentPort!.postMessage(z.string().parse("worked"));',
  );
  addTool(
    root,
    "worker",
    'import { once } from "node:events"; import { Worker } from "node:worker_threads";',
    'return (await once(new Worker(new URL("./work.js", import.meta.url)), "message"))[0];',
  );
  addTool(
    root,
    "logs",
    'import { pino } from "pino"; const log = pino({ transport: { target: "pino/file", options: { destination: process.env.LOG_FILE } } });',
    'log.info("through a transport"); return "logged";',
  );
  addTool(root, "throws", "", 'throw new Error("boom");');

  const money = scratch();
  write(
    money,
    "package.json",
    '{ "name": "@acme/money", "private": true, "type": "module", "exports": "./src/index.ts" }',
  );
  write(money, "src/sign.txt", "€");
  write(
    money,
    "src/index.ts",
    `${fs} export const sign: string = readFileSync(new URL("./sign.txt", import.meta.url), "utf8");`,
  );
  mkdirSync(join(root, "../node_modules/@acme"), { recursive: true });
  symlinkSync(money, join(root, "../node_modules/@acme/money"), "junction");
  editJson(root, "package.json", (json) => (json.dependencies = { "@acme/money": "*" }));
  addTool(root, "workspace", 'import { sign } from "@acme/money";', "return sign;");

  await build(root);
  const packing = await execa("node", ["scripts/publish.js"], {
    cwd: root,
    env: { LOG_FILE: join(scratch(), "log") },
    reject: false,
  });
  expect([packing.exitCode, packing.stderr]).toEqual([
    1,
    expect.stringMatching(/@acme\/money.*devDependencies/),
  ]);
  const folder = shipped(root);
  for (const gone of [money, join(root, "src"), join(root, "data")])
    rmSync(gone, { recursive: true });

  const client = await connect([join(folder, "build/index.js")], {
    env: { LOG_FILE: join(folder, "log") },
  });
  const expected = {
    beside: "eur,1",
    folder: "A,B",
    required: "7",
    worker: "worked",
    logs: "logged",
    workspace: "€",
  };
  for (const [name, text] of Object.entries(expected)) {
    expect(await client.text(name), client.log).toBe(text);
  }
  await vi.waitFor(() => expect(read(folder, "log")).toContain("through a transport"), 20_000);
  expect(await client.text("throws")).not.toContain("boom");
  await vi.waitFor(() => expect(client.log).toMatch(/src.{1,2}tools.{1,2}throws\.ts:9:/));
});

test("workers and CommonJS packages work alike in tests and in the build", async () => {
  const root = await generate(small);
  write(root, "../node_modules/old-style/package.json", '{ "name": "old-style" }');
  // Node cannot tell from this text which names it exports.
  write(root, "../node_modules/old-style/index.js", 'module.exports = (() => ({ a: "A" }))();');
  editJson(root, "package.json", (json) => (json.dependencies = { "old-style": "*" }));
  addTool(root, "named", 'import all, { a } from "old-style";', "return a + all.a;");
  write(root, "src/fail.ts", '\n\nexport const fail = (): Error => new Error("here");');
  write(
    root,
    "src/work.ts",
    `import { parentPort } from "node:worker_threads"; import { fail } from "./fail.js";
    if (parentPort) parentPort.postMessage(fail().stack);
    else process.send!(fail().stack!, () => process.disconnect());`,
  );
  const imports =
    'import { fork } from "node:child_process"; import { once } from "node:events"; import { Worker } from "node:worker_threads";';
  for (const [name, start] of Object.entries({ thread: "new Worker", forked: "fork" })) {
    const child = `${start}(new URL("../work.js", import.meta.url))`;
    addTool(root, name, imports, `return (await once(${child}, "message"))[0];`);
  }
  const expected = { named: "AA", thread: "fail.ts:3:", forked: "fail.ts:3:" };

  write(
    root,
    "test/alike.test.ts",
    `import { expect, test } from "vitest"; import { testClient } from "../src/runtime/testing.js";
    test.each(${JSON.stringify(Object.entries(expected))})("%s", async (name, text) => {
      expect(await (await testClient({})).call(name, {})).toContain(text);
    });`,
  );
  expect(await script(root, "test", ["alike"])).toMatch(/Tests +3 passed/);

  await build(root);
  const client = await connect([join(root, "build/index.js")]);
  for (const [name, text] of Object.entries(expected)) {
    expect(await client.text(name), client.log).toContain(text);
  }
});

test("what the build cannot carry fails it, by name", async () => {
  const root = await generate(small);
  write(root, "src/tools/server.pem", "secret");
  addTool(root, "bad", "", "");
  const source = read(root, "src/tools/bad.ts");
  for (const [code, message] of [
    [
      'new URL("./missing.csv", import.meta.url)',
      /bad\.ts:9 uses src\/tools\/missing\.csv, which does not exist/,
    ],
    ['new URL("../../../up.csv", import.meta.url)', /up\.csv, which is outside its package/],
    [
      'new URL("./server.pem", import.meta.url)',
      /server\.pem, and a database or a secret is never copied/,
    ],
    [
      "await import(`./${process.env.NAME}.js`)",
      /bad\.ts:9 imports a path that is known only at run time/,
    ],
  ]) {
    write(
      root,
      "src/tools/bad.ts",
      source.replace("run() {", () => `run() { return ${code};`),
    );
    await expect(build(root)).rejects.toThrow(message);
  }
});

test.each(["memory", "redis"])(
  "a %s project with HTTP needs no installed package",
  async (store) => {
    const root = await generate(["--tools", "hello", "--store", store, "--auth", "none"]);
    await build(root);
    const folder = shipped(root);
    const modules = readdirSync(join(folder, "build")).filter((name) =>
      /^(store|serve|oauth)-.*js$/.test(name),
    );
    const url = (name) => JSON.stringify(pathToFileURL(join(folder, "build", name)));
    const code = `${modules.map((name) => `await import(${url(name)});`).join("")}
    const { default: handler } = await import(${url("handler.js")});
    const reply = await handler.fetch(new Request("http://localhost/mcp", {
      method: "POST",
      headers: { "content-type": "application/json" },
      body: JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/list" }),
    }));
    console.error(await reply.text());
    process.exit();`;
    const { stderr } = await execa("node", ["--input-type=module", "--eval", code], {
      env: { MCP_STORE_URL: "memory:", MCP_ALLOW_UNAUTHENTICATED: "true" },
    });
    expect(stderr).toContain('"name":"hello"');
  },
);

test("a project's tests share modules, but not with a file that mocks one", async () => {
  const root = await generate(small);
  const load =
    'import { expect, test, vi } from "vitest"; import { value } from "../src/value.js";';
  write(
    root,
    "src/value.ts",
    'import { appendFileSync } from "node:fs"; appendFileSync("loads", "x"); export const value = "real";',
  );
  for (const name of "abc")
    write(root, `test/${name}.test.ts`, `${load} test("real", () => expect(value).toBe("real"));`);
  write(
    root,
    "test/mock (1).test.ts",
    `${load} vi.mock("../src/value.js", () => ({ value: "fake" })); test("fake", () => expect(value).toBe("fake"));`,
  );
  expect(await script(root, "test", ["--maxWorkers", "1"])).toMatch(/Test Files +5 passed/);
  expect(read(root, "loads")).toBe("x");
});
