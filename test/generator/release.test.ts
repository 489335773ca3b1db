// Upgrades what version 0.1.0 really wrote. The fixture is the output of that version's
// `create-mcp-server my-server --yes --no-install --no-git --pm npm`, without .env.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { brotliDecompressSync } from "node:zlib";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { applyPatch } from "diff";
import { execaSync } from "execa";
import { expect, onTestFinished, test, vi } from "vitest";
import { mcpGen, repository, scratch } from "../support/cli.js";
import { build, generate, script } from "../support/project.js";
import { edit, read, readJson, snapshot, write } from "./support.js";

const archive = readFileSync(new URL("fixtures/project-0.1.0.tar.br", import.meta.url));
const token = "a-token-for-the-tests";
const upgrade = (cwd, ...args) => mcpGen(["upgrade", "--json", ...args], { cwd });

function released() {
  const root = scratch();
  execaSync("tar", ["-xf", "-"], { cwd: root, input: brotliDecompressSync(archive) });
  symlinkSync(join(repository, "node_modules"), join(root, "node_modules"), "junction");
  return root;
}

/** Serves a built project over HTTP, and gives a function that calls its tools. */
async function replica(entry, HOME) {
  const env = { HOME, PORT: "0", MCP_AUTH_TOKENS: `ann:${token}` };
  const child = spawn(process.execPath, [entry, "http"], { env });
  onTestFinished(() => child.kill("SIGKILL") && once(child, "close"));
  let log = "";
  child.stderr.on("data", (data) => (log += data));
  const line = await vi.waitUntil(() => /.*"listening".*\n/.exec(log)?.[0], 30_000);
  const client = new Client({ name: "test", version: "1" });
  const requestInit = { headers: { authorization: `Bearer ${token}` } };
  await client.connect(
    new StreamableHTTPClientTransport(new URL(JSON.parse(line).url), { requestInit }),
  );
  onTestFinished(() => client.close());
  return async (name, input) => {
    const result = await client.callTool({ name, arguments: input });
    expect(result.isError, JSON.stringify(result)).toBeFalsy();
    return result.structuredContent;
  };
}

test("one upgrade gives today's managed files, and the old tools and tests still pass", async () => {
  const root = released();
  const own = Object.entries(snapshot(root)).filter(([path]) =>
    /^(test|src\/tools)\/(?!index)/.test(path),
  );

  // As in that version's manual.
  const chart = `import { z } from "zod";
import { defineTool, image, reply } from "../runtime/index.js";

export const drawChart = defineTool({
  name: "draw_chart",
  description: "Show this month's sales.",
  effect: "read",
  output: z.object({ total: z.number() }),
  run: () => reply({ output: { total: 1 }, content: [image(new Uint8Array(1), "image/png")] }),
});
`;
  write(root, "src/tools/draw-chart.ts", chart);
  edit(
    root,
    "src/tools/index.ts",
    (text) => `${text}export { drawChart } from "./draw-chart.js";\n`,
  );

  const { exitCode, json } = await upgrade(root);

  expect([exitCode, json.from, json.conflicts, json.kept]).toEqual([0, "0.1.0", [], []]);
  expect(snapshot(root)).toMatchObject(Object.fromEntries(own));
  const fresh = await generate(["--pm", "npm"]);
  expect(snapshot(join(root, "src/runtime"))).toEqual(snapshot(join(fresh, "src/runtime")));
  expect(readJson(root, "package.json")).toEqual(readJson(fresh, "package.json"));
  expect((await upgrade(root)).json.changes).toEqual([]);
  for (const name of ["typecheck", "lint"]) await script(root, name);
  expect(await script(root, "test")).toMatch(/Test Files +9 passed/);
}, 300_000);

test("an old and an upgraded replica serve one store, and each replays the other's writes", async () => {
  const [oldRoot, newRoot, home] = [released(), released(), scratch()];
  await upgrade(newRoot);
  // Neither is told where the store is, so both must find the same default file.
  const old = await replica(await build(oldRoot), home);
  const upgraded = await replica(await build(newRoot), home);

  for (const [round, [first, second]] of [
    [old, upgraded],
    [upgraded, old],
  ].entries()) {
    const { basket_id } = await first("create_basket", {});
    const item = { basket_id, sku: "tea", quantity: 1, idempotency_key: `an-item-${round}` };
    expect(await second("add_item", item)).toMatchObject(
      await first("add_item", item).then(({ _notice, ...result }) => result),
    );
    const order = { basket_id, idempotency_key: `an-order-${round}` };
    const { order_id } = await first("place_order", order);
    expect(await second("place_order", order)).toMatchObject({ order_id });
    expect(await second("get_order", { order_id })).toEqual(await first("get_order", { order_id }));
    expect((await second("search_orders", {})).orders).toHaveLength(round + 1);
  }

  const warning = expect.stringMatching(/runtime is at version 0\.1\.0.*mcp-gen upgrade/);
  const notesOf = async (cwd) => (await mcpGen(["check", "--json"], { cwd })).json.notes;
  expect(await notesOf(oldRoot)).toContainEqual(warning);
  expect(await notesOf(newRoot)).not.toContainEqual(warning);
}, 300_000);

test("an edit to a runtime file that has moved becomes a patch, and an import of one is named", async () => {
  const root = released();
  const path = "src/runtime/call/pipeline.ts";
  const original = read(root, path);
  edit(root, path, (text) => `${text}console.error("audit");\n`);
  const edited = read(root, path);
  write(root, "src/audit.ts", 'export { ToolError } from "./runtime/errors.js";\n');
  write(root, `upgrade-patches/${path}.patch`, "mine");

  const { exitCode, json, stderr } = await upgrade(root);

  const patch = `upgrade-patches/${path}.2.patch`;
  expect([exitCode, json.ok]).toEqual([1, false]);
  expect(json.conflicts).toMatchObject([{ path, patch }, { path: "src/audit.ts" }]);
  expect(stderr).toContain(`saved in ${patch}`);
  expect(applyPatch(original, read(root, patch))).toBe(edited);
  expect(read(root, `upgrade-patches/${path}.patch`)).toBe("mine");
  expect(existsSync(join(root, "src/runtime/call"))).toBe(false);
});

test("an edit to a rewritten runtime file becomes a patch too, unless it still merges", async () => {
  const [root, untouched] = [released(), released()];
  const [path, stable] = ["src/runtime/http/endpoint.ts", "src/runtime/store/memory.ts"];
  const original = read(root, path);
  edit(root, path, (text) => text.replaceAll(/^ +return /gm, '  console.error("audit");\n$&'));
  edit(root, stable, (text) => `${text}console.error("audit");\n`);
  const edited = read(root, path);

  const { exitCode, json } = await upgrade(root);

  const patch = `upgrade-patches/${path}.patch`;
  expect([exitCode, json.conflicts]).toMatchObject([1, [{ path, patch }]]);
  expect(applyPatch(original, read(root, patch))).toBe(edited);
  await upgrade(untouched);
  expect(read(root, path)).toBe(read(untouched, path));
  expect(read(root, stable)).toBe(`${read(untouched, stable)}console.error("audit");\n`);
});

test("the report names the tools that got `media`, and the file that replaces an edited one", async () => {
  const cwd = released();
  const tool = (name, fields, block) =>
    `export const ${name} = defineTool({ name: "${name}", ${fields}, run: () => reply({ content: [${block}] }) });\r\n`;
  const source = [
    tool("sound", "output", 'audio(bytes, "audio/wav")'),
    tool("link", "output", '{ type: "resource_link", uri }'),
    tool("plain", "longRunning: false", 'image(bytes, "image/png")'),
    tool("file", "longRunning: true", '{ type: "resource" as const, resource }'),
  ].join("");
  write(cwd, "src/tools/mine.ts", source);
  edit(
    cwd,
    "src/tools/index.ts",
    (text) => `${text}export { sound, link, plain, file } from "./mine.js";\n`,
  );
  edit(cwd, "src/runtime/call/rate-limit.ts", (text) => text.replace("60_000", "30_000"));

  const { stdout } = await mcpGen(["upgrade"], { cwd });

  expect(read(cwd, "src/tools/mine.ts")).toBe(source.replace(/"(sound|file)"/g, "$&, media: true"));
  expect(stdout.match(/(?<=`media: true` to )\w+/g)).toEqual(["sound", "file"]);
  expect(stdout).toContain(
    "call/rate-limit.ts has been replaced by src/runtime/engine/rate-limit.ts",
  );
  expect(stdout).toMatch(/update {2}src\/runtime\/ \(\d+ files created/);
  expect(stdout).not.toContain("create  src/runtime/");
});

test.each(["src/server.ts", "src/handler.ts"])(
  "an author's own %s stops the upgrade before it writes",
  async (path) => {
    const root = released();
    write(root, path, "export const mine = 1;\n");
    const before = snapshot(root);

    const { exitCode, json } = await upgrade(root);

    expect([exitCode, json.error]).toEqual([2, expect.stringMatching(`${path}.*Rename yours`)]);
    expect(snapshot(root)).toEqual(before);
  },
);

test("what needs the new runtime says to upgrade first, and its record still opens", async () => {
  const cwd = released();
  const before = snapshot(cwd);
  for (const args of [
    ["add-tool", "a"],
    ["add-tool", "a", "--kind", "handle"],
    ["add-prompt", "a"],
  ]) {
    const { exitCode, stderr } = await mcpGen(args, { cwd });
    expect([exitCode, stderr]).toEqual([2, expect.stringContaining("mcp-gen upgrade first")]);
  }
  expect(snapshot(cwd)).toEqual(before);

  expect((await mcpGen(["remove", "shop", "--json"], { cwd })).json).toMatchObject({
    ok: true,
    edited: [],
  });
});
