import { randomBytes } from "node:crypto";
import { cpSync, existsSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { getMcpConfigForManifest, unpackExtension } from "@anthropic-ai/mcpb";
import { execa } from "execa";
import { beforeAll, expect, test } from "vitest";
import { fetchInspector } from "../../src/check/inspector-cache.js";
import { connect } from "../build/support.js";
import { read, readJson, write } from "../generator/support.js";
import { mcpGen, repository, scratch, scratchEnv } from "../support/cli.js";
import { generate, script } from "../support/project.js";

const files = {
  "long.md": "0123456789 é 🌱 ok\n".repeat(10_000).slice(0, 180_000),
  "windows.md": "\uFEFF# Title\r\n\r\nA needle (1+1).\r\n",
  "control.md": "a\0b\x07c\x1b[31md\x7f\u200b\u202e\r",
  "empty.md": "",
  "latin-1.md": Buffer.from("caf\xe9", "latin1"),
  "in a folder/50% of #1 & é.md": "Odd name.",
  "photo.png": randomBytes(4 * 2 ** 20),
  ...Object.fromEntries(Array.from({ length: 700 }, (_, n) => [`many/${n}.md`, `Note ${n}`])),
};

let root;
let outside;
let vault;

beforeAll(async () => {
  root = await generate(["--tools", "none", "--transport", "stdio", "--store", "memory"], "notes");
  for (const folder of ["src", "test"]) {
    cpSync(join(repository, "examples/notes", folder), join(root, folder), { recursive: true });
  }
  outside = scratch();
  vault = join(outside, "my notes");
  for (const [path, content] of Object.entries(files)) write(vault, path, content);
  write(outside, "private.md", "needle");
  write(vault, ".trash/old.md", "needle");
  symlinkSync(outside, join(vault, "up"), "junction");
  if (process.platform !== "win32") symlinkSync("../private.md", join(vault, "link.md"));
});

async function expectEveryFile(client) {
  const { resources } = await client.listResources();
  expect(resources.map(({ name }) => name)).toEqual(Object.keys(files).sort());
  for (const { uri, name, mimeType } of resources) {
    const [content] = (await client.readResource({ uri })).contents;
    const bytes = Buffer.from(content.text ?? content.blob, "blob" in content ? "base64" : "utf8");
    expect(bytes.equals(Buffer.from(files[name])), name).toBe(true);
    expect(content.mimeType, name).toBe(mimeType);
  }
}

test("it passes the project's own tests and lint, and changes no managed file", async () => {
  expect(await script(root, "test")).toMatch(/2 passed/);
  await script(root, "lint");
  const { json } = await mcpGen(["upgrade", "--dry-run", "--json"], { cwd: root });
  expect(json).toMatchObject({ ok: true, changes: [] });
});

test("packed, it runs through npx from another folder", { timeout: 180_000 }, async () => {
  await execa("npm", ["pack", "--pack-destination", outside], { cwd: root, env: scratchEnv() });
  const tarball = `file:${join(outside, "notes-0.1.0.tgz")}`;
  const client = await connect(["--yes", "--offline", tarball, vault], { command: "npx" });
  const call = (name, args) => client.callTool({ name, arguments: args });
  let keys = 0;
  const change = (name, args) => call(name, { ...args, idempotency_key: `key-number-${++keys}` });

  await expectEveryFile(client);
  for (const path of ["long.md", "windows.md"]) {
    expect((await call("read_note", { path })).content).toEqual([
      { type: "text", text: files[path] },
    ]);
  }
  const [photo] = (await call("read_note", { path: "photo.png" })).content;
  expect(Buffer.from(photo.data, "base64").equals(files["photo.png"])).toBe(true);
  for (const query of ["NEEDLE", "(1+1)"]) {
    const { structuredContent } = await call("search_notes", { query });
    expect(structuredContent).toMatchObject({ notes: [{ path: "windows.md" }], more: false });
  }

  await change("append_to_note", { path: "new.md", text: files["control.md"] });
  await change("append_to_note", { path: "new.md", text: "\r\nMore" });
  expect(read(vault, "new.md")).toBe(`${files["control.md"]}\r\nMore`);
  await change("delete_note", { path: "new.md" });
  expect(existsSync(join(vault, "new.md"))).toBe(false);

  const links = process.platform === "win32" ? [] : ["link.md"];
  const ways = ["../private.md", join(outside, "private.md"), "up/private.md", ".trash/old.md"];
  for (const path of [...ways, ...links]) {
    const uri = `notes://vault/${encodeURIComponent(path)}`;
    await expect(client.readResource({ uri }), path).rejects.toThrow(/not found/i);
    expect((await call("read_note", { path })).isError, path).toBe(true);
    expect((await change("append_to_note", { path, text: "x" })).isError, path).toBe(true);
    expect((await change("delete_note", { path })).isError, path).toBe(true);
  }
  expect(readFileSync(join(outside, "private.md"), "utf8")).toBe("needle");
});

test("bundled, it serves the folder that its user picks", { timeout: 180_000 }, async () => {
  const cache = (await fetchInspector()).replace(/.inspector-[\d.]+.node_modules.*/, "");
  const env = { MCP_GEN_CACHE_DIR: cache };
  const { json, stderr } = await mcpGen(["bundle", "--json"], { cwd: root, env });
  expect(json.ok, stderr).toBe(true);
  const given = { cwd: root, env: { ...env, NOTES_DIR: vault } };
  expect((await mcpGen(["check", "--inspector"], given)).exitCode).toBe(0);
  const folder = scratch();
  await unpackExtension({ mcpbPath: json.file, outputDir: folder, silent: true });
  const launch = await getMcpConfigForManifest({
    manifest: readJson(folder, "manifest.json"),
    extensionPath: folder,
    systemDirs: {},
    userConfig: { NOTES_DIR: vault },
    pathSeparator: "/",
  });
  await expectEveryFile(await connect(launch.args, { env: launch.env }));
});
