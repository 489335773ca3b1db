import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { getMcpConfigForManifest, unpackExtension, validateManifest } from "@anthropic-ai/mcpb";
import { beforeAll, expect, test } from "vitest";
import { fetchInspector } from "../../src/check/inspector-cache.js";
import { layOutPackages } from "../../src/targets/typescript/bundle/packages.js";
import { edit, editJson, read, readJson, write } from "../generator/support.js";
import { mcpGen, scratch } from "../support/cli.js";
import { generate } from "../support/project.js";
import { addTool, connect, small } from "./support.js";

const hasSqlite = Boolean(process.getBuiltinModule("node:sqlite"));
const laterNode = hasSqlite ? process.execPath : process.env.CONFORMANCE_NODE;

let env;
beforeAll(async () => {
  env = {
    MCP_GEN_CACHE_DIR: (await fetchInspector()).replace(/.inspector-[\d.]+.node_modules.*/, ""),
  };
});

async function bundled(cwd) {
  const { json, stderr } = await mcpGen(["bundle", "--json"], { cwd, env });
  expect(json.ok, stderr).toBe(true);
  const folder = scratch();
  await unpackExtension({ mcpbPath: json.file, outputDir: folder, silent: true });
  expect(validateManifest(join(folder, "manifest.json"))).toBe(true);
  return { ...json, folder, manifest: readJson(folder, "manifest.json") };
}

const launchOf = ({ manifest, folder }, userConfig = {}) =>
  getMcpConfigForManifest({
    manifest,
    extensionPath: folder,
    systemDirs: {},
    userConfig,
    pathSeparator: "/",
  });

test(
  "the default project's bundle is small, has no native code and shares its data",
  { timeout: 180_000 },
  async ({ skip }) => {
    const root = await generate();
    const result = await bundled(root);
    const { bytes, files, manifest, notes } = result;
    expect(bytes).toBeLessThan(2_000_000);
    expect(files.filter((path) => !path.startsWith("build/")).sort()).toEqual([
      "manifest.json",
      "package.json",
    ]);
    expect(manifest).toMatchObject({
      prompts_generated: true,
      compatibility: { runtimes: { node: ">=22.13.0" } },
    });
    expect(manifest.tools.map(({ name }) => name)).toEqual(
      expect.arrayContaining(["add_item", "get_job"]),
    );
    expect(notes).toEqual(hasSqlite ? [] : [expect.stringContaining("needs Node 22.13")]);

    skip(!laterNode, "node:sqlite needs Node 22.13: set CONFORMANCE_NODE to one");
    const home = scratch();
    const data = { HOME: home, LOCALAPPDATA: home };
    const source = await connect([join(root, "build/index.js")], { env: data });
    const bundle = await connect((await launchOf(result)).args, { env: data, command: laterNode });
    const call = async (client, name, args) =>
      (await client.callTool({ name, arguments: args })).structuredContent;
    const { basket_id } = await call(source, "create_basket", {});
    const add = (client, sku) =>
      call(client, "add_item", { basket_id, sku, quantity: 1, idempotency_key: `key-of-${sku}` });
    for (const round of [1, 2, 3, 4, 5])
      await Promise.all([add(source, `s${round}`), add(bundle, `b${round}`)]);
    expect(await add(bundle, "last")).toMatchObject({ item_count: 11 });
  },
);

test(
  "settings become fields, dependencies are packed, and secrets and data are not",
  { timeout: 180_000 },
  async () => {
    const root = await generate(small);
    edit(root, "src/config.ts", (text) =>
      text.replace(
        / *\/\/ BILLING_URL: z.*/,
        `NOTES_DIR: z.string().meta({ description: "The notes.", path: "directory" }),
       API_TOKEN: z.string(), LIMIT: z.coerce.number().default(5), SITE: z.url().optional(),
       CACHE: z.string().default(process.cwd() + "/cache"),`,
      ),
    );
    write(root, ".env", "API_TOKEN=hunter2-hunter2\n");
    for (const path of ["assets/a.txt", "assets/.env", "assets/.dev.vars", "assets/x.sqlite"])
      write(root, path, "hunter2-hunter2".slice(0, path.endsWith("txt") ? 1 : 99));
    write(root, "../node_modules/fast/package.json", '{ "name": "fast", "main": "index.js" }');
    write(root, "../node_modules/fast/index.js", 'module.exports = "fast";');
    write(root, "../node_modules/fast/index.d.ts", "declare const fast: string; export = fast;");
    write(root, "../node_modules/fast/addon.node", "");
    editJson(root, "package.json", (json) =>
      Object.assign(json, { files: ["build", "assets"], dependencies: { fast: "1" } }),
    );
    addTool(root, "uses", 'import fast from "fast";', "return fast;");

    const result = await bundled(root);
    expect(result.manifest.user_config).toMatchObject({
      NOTES_DIR: { type: "directory", description: "The notes.", required: true, sensitive: false },
      API_TOKEN: { required: true, sensitive: true },
      LIMIT: { type: "number", default: 5 },
      CACHE: { default: "" },
    });
    expect(result.notes).toEqual([
      expect.stringMatching(/leaves out.*x\.sqlite/),
      expect.stringMatching(/native.*fast.*macOS/),
    ]);
    expect(result.files).toContain("assets/a.txt");
    expect(result.files.filter((path) => read(result.folder, path).includes("hunter2"))).toEqual(
      [],
    );
    const launch = await launchOf(result, { NOTES_DIR: scratch(), API_TOKEN: "typed" });
    expect(await (await connect(launch.args, { env: launch.env })).text("uses")).toBe("fast");

    write(root, "assets/settings.txt", read(root, ".env"));
    const leaking = await mcpGen(["bundle", "--dry-run"], { cwd: root, env });
    expect(leaking.stderr).toContain("settings.txt holds the value that .env gives API_TOKEN");
    write(root, "assets/settings.txt", "");

    // A server that runs only in the project's folder gives no bundle.
    edit(
      root,
      "src/tools/uses.ts",
      (text) => `${text}(await import("node:fs")).statSync("AGENTS.md");`,
    );
    const failed = await mcpGen(["bundle", "--out", "new.mcpb"], { cwd: root, env });
    expect([failed.exitCode, existsSync(join(root, "new.mcpb"))]).toEqual([1, false]);
    expect(failed.stderr).toContain("AGENTS.md");
  },
);

test("it refuses a project without stdio, and a file that is no bundle", async () => {
  const http = await generate(["--tools", "none", "--transport", "http"]);
  expect(await mcpGen(["bundle"], { cwd: http })).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining("--transport both"),
  });
  const cwd = await generate(small);
  const before = readFileSync(join(cwd, "README.md"));
  expect((await mcpGen(["bundle", "--out", "README.md"], { cwd })).exitCode).toBe(2);
  expect(readFileSync(join(cwd, "README.md"))).toEqual(before);
});

test("each package finds the version that it found before", () => {
  const root = scratch();
  const add = (path, dependencies = {}) =>
    write(root, `${path}/package.json`, JSON.stringify({ dependencies }));
  add("node_modules/a", { b: "2", c: "1" });
  add("node_modules/a/node_modules/b", { a: "1" });
  add("node_modules/b");
  add("node_modules/c", { b: "1" });
  add("node_modules/unused");
  const places = ["a", "b", "a/node_modules/b", "c"].map((path) => `node_modules/${path}`);
  expect([...layOutPackages(root, ["a", "b"])]).toEqual(
    places.map((path) => [`${path}/`, join(root, path)]),
  );
});
