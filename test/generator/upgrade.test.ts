import { existsSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { parse as parseEnv } from "dotenv";
import { execa } from "execa";
import { expect, test } from "vitest";
import { projectPlan } from "../../src/project/project.js";
import { applyPlan } from "../../src/system/apply.js";
import { requireProject } from "../../src/project/find.js";
import { addUpstream } from "../../src/targets/typescript/sync.js";
import { mcpGen } from "../support/cli.js";
import { generate } from "../support/project.js";
import { age, edit, editJson, read, readJson, snapshot, write } from "./support.js";

const file = "src/runtime/hosts/node/start.ts";
const upgrade = (root, ...args) => mcpGen(["upgrade", "--json", ...args], { cwd: root });
const idOf = (root) => readJson(root, ".mcp-gen/project.json").answers.id;
const firstLine = (line) => (text) => text.replace(/.*/, line);

test("a current project needs no change", async () => {
  const { exitCode, json } = await upgrade(await generate());

  expect([exitCode, json.changes]).toEqual([0, []]);
});

test("each new project has its own id, and one that has none gets none", async () => {
  const [root, other] = await Promise.all([generate(), generate()]);
  expect(idOf(root)).toMatch(/^[0-9a-f]{8}$/);
  expect(idOf(root)).not.toBe(idOf(other));
  expect(read(root, "src/index.ts")).toContain(`id: "${idOf(root)}"`);
  editJson(root, ".mcp-gen/project.json", (state) => delete state.answers.id);
  age(root, "src/index.ts", (text) => text.replace(/.*\n +id: .*\n/, ""));

  await upgrade(root, "--transport", "stdio");

  expect(idOf(root)).toBeUndefined();
  expect(read(root, "src/index.ts")).not.toContain("id:");
});

test("an untouched project becomes a fresh one, and the dry run's diff does the same", async () => {
  const root = await generate();
  const fresh = snapshot(root);
  age(root, file, firstLine("// a fault"));
  age(root, "src/runtime/obsolete.ts", () => "// gone\n");
  age(root, "package.json", (text) => text.replace(/"zod": ".*"/, '"zod": "4.0.0"'));
  rmSync(join(root, "src/runtime/hosts/log.ts"));
  editJson(root, ".mcp-gen/pristine.json", (texts) => delete texts["src/runtime/hosts/log.ts"]);
  const old = snapshot(root);

  const { diff } = (await upgrade(root, "--dry-run")).json;
  expect(snapshot(root)).toEqual(old);
  expect((await upgrade(root)).json).toMatchObject({ ok: true, from: "0.0.9", conflicts: [] });
  expect(snapshot(root)).toEqual(fresh);

  await execa("git", ["apply", "--reverse"], { cwd: root, input: diff });
  expect(snapshot(join(root, "src"))["runtime/obsolete.ts"]).toBe("// gone\n");
  expect(read(root, file)).toBe(old[file]);
});

test("the user's edits, deletions, line ends and dependencies survive", async () => {
  const root = await generate();
  const fresh = snapshot(root);
  const mine = (text) => `\uFEFF${text}// mine\n`.replaceAll("\n", "\r\n");
  for (const path of [file, "AGENTS.md", "README.md"]) age(root, path, firstLine("// a fault"));
  age(root, "package.json", (text) => text.replace(/"zod": ".*"/, '"zod": "4.0.0"'));
  for (const path of [file, "src/services.ts", "src/tools/add-item.ts"]) edit(root, path, mine);
  rmSync(join(root, "AGENTS.md"));
  write(root, "README.md", "# Mine\n");
  const manifest = readJson(root, "package.json");
  manifest.version = "2.0.0";
  manifest.dependencies.zone = "^1.0.0";
  write(root, "package.json", JSON.stringify(manifest, null, "\t"));

  const { exitCode, json } = await upgrade(root);

  expect([exitCode, json.kept.map(({ path }) => path).sort()]).toEqual([
    0,
    ["AGENTS.md", "README.md"],
  ]);
  for (const path of [file, "src/services.ts", "src/tools/add-item.ts"]) {
    expect(read(root, path)).toBe(mine(fresh[path]));
  }
  expect(existsSync(join(root, "AGENTS.md"))).toBe(false);
  expect(read(root, "README.md")).toBe("# Mine\n");
  expect(read(root, "package.json")).toContain('\t"version": "2.0.0"');
  expect(readJson(root, "package.json").dependencies).toEqual({
    ...JSON.parse(fresh["package.json"]).dependencies,
    zone: "^1.0.0",
  });
});

test("a conflict is marked, and exits 1 until it is settled", async () => {
  const root = await generate();
  const fresh = read(root, file);
  age(root, file, firstLine("// a fault"));
  edit(root, file, firstLine("// my fix"));

  const first = await upgrade(root);
  expect([first.exitCode, first.json.conflicts[0].path]).toEqual([1, file]);
  expect(read(root, file)).toBe(
    fresh.replace(/.*/, "<<<<<<< yours\n// my fix\n=======\n$&\n>>>>>>> mcp-gen"),
  );
  expect((await upgrade(root)).exitCode).toBe(1);

  write(root, file, firstLine("// my fix")(fresh));
  expect((await upgrade(root)).json).toMatchObject({ ok: true, changes: [] });
});

test("what cannot take markers is kept and reported", async () => {
  const root = await generate();
  age(root, "package.json", (text) => text.replace(/"zod": ".*"/, '"zod": "4.0.0"'));
  editJson(root, "package.json", (manifest) => (manifest.devDependencies.zod = "4.1.0"));
  edit(root, "Dockerfile", firstLine("# mine"));

  const { exitCode, json } = await upgrade(root, "--transport", "stdio");

  expect(exitCode).toBe(1);
  expect(json.conflicts).toEqual([
    { path: "package.json", message: expect.stringContaining("devDependencies.zod") },
    { path: "Dockerfile", message: expect.stringContaining("no longer used") },
  ]);
  expect(readJson(root, "package.json").devDependencies.zod).toBe("4.1.0");
  expect(read(root, "Dockerfile")).toContain("# mine");
});

test("a downgrade is refused", async () => {
  const root = await generate();
  editJson(root, ".mcp-gen/project.json", (state) => (state.version = "10.0.0"));
  const before = snapshot(root);

  const { exitCode, json } = await upgrade(root, "--store", "redis");

  expect([exitCode, json.error]).toEqual([2, expect.stringContaining("downgrade")]);
  expect(snapshot(root)).toEqual(before);
});

test.each([
  [
    "--transport stdio --store sqlite",
    "--transport both --store postgres --registry-name io.github.me/notes",
  ],
  ["--auth token --store memory", "--auth custom --store sqlite"],
  ["--auth custom --store memory", "--transport stdio --auth none --store sqlite"],
  ["--transport both --store postgres", "--transport stdio --store memory --pm yarn"],
  [
    "--transport http --store redis",
    "--transport http --store sqlite --auth oauth --description New.",
  ],
])("%s becomes what %s creates", async (from, to) => {
  const [root, wanted] = await Promise.all([generate(from.split(" ")), generate(to.split(" "))]);
  const files = (folder) =>
    Object.entries(snapshot(folder))
      .filter(([path]) => !/\.env$|\/$/.test(path))
      .map(([path, text]) => [path, text.replaceAll(idOf(folder), "ID")]);

  const { json } = await upgrade(root, ...to.split(" "));

  expect(json).toMatchObject({
    ok: true,
    notes: expect.arrayContaining([expect.stringContaining("does not move")]),
  });
  const expected = new Map(files(wanted));
  expect(files(root).map(([path]) => path)).toEqual([...expected.keys()]);
  for (const [path, text] of files(root)) expect(text, path).toBe(expected.get(path));
});

test("a change of store keeps the old URL as a comment, and shows no secret", async () => {
  const root = await generate([
    "--transport",
    "stdio",
    "--store-url",
    "redis://:old-secret@127.0.0.1",
  ]);
  edit(root, ".env", (text) => `${text}MINE=1`);
  const args = ["--transport", "both", "--store-url", "postgres://me:new-secret@127.0.0.1/db"];

  const outputs = [await upgrade(root, ...args, "--dry-run"), await upgrade(root, ...args)];

  expect(JSON.stringify(outputs)).not.toMatch(/(old|new)-secret/);
  expect(read(root, ".env")).toContain("# MCP_STORE_URL=redis://:old-secret@127.0.0.1");
  expect(parseEnv(read(root, ".env"))).toEqual({
    MINE: "1",
    MCP_STORE_URL: args[3],
    MCP_AUTH_TOKENS: expect.stringMatching(/^local:/),
  });
  expect(statSync(join(root, ".env")).mode & 0o777).toBe(0o600);
});

test("a prototype goes to production around the user's own settings", async () => {
  const root = await generate(["--transport", "stdio"]);
  const url = "postgres://me@db.example/notes";
  edit(root, ".env", (text) => `${text}MCP_STORE_URL=${url}\nMCP_AUTH_TOKENS=\n`);
  edit(root, ".env.example", (text) => `${text}BILLING_URL=\n`);

  const { json } = await upgrade(root, "--store", "postgres", "--transport", "both");

  expect(json).toMatchObject({ ok: true, conflicts: [] });
  expect(parseEnv(read(root, ".env"))).toMatchObject({
    MCP_STORE_URL: url,
    MCP_AUTH_TOKENS: expect.stringMatching(/^local:/),
  });
  expect(read(root, ".env.example")).toMatch(/MCP_AUTH_TOKENS[^]*BILLING_URL=\n$/);
  expect((await upgrade(root, "--store-url", url)).json).toMatchObject({ changes: [], notes: [] });
});

test("an upgrade says what is left to do", async () => {
  const root = await generate(["--transport", "stdio", "--pm", "npm"]);

  const { json } = await upgrade(root, "--store", "redis", "--transport", "http", "--pm", "bun");

  expect(json.notes.join("\n")).toMatch(/needs a database.*\n.*token.*\n.*npm's lockfile/);
});

test("a store's driver stays if the user's code imports it", async () => {
  const root = await generate(["--store", "postgres"]);
  edit(root, "src/services.ts", (text) => `import pg from "pg";\n${text}`);

  await upgrade(root, "--store", "redis");

  expect(readJson(root, "package.json")).toMatchObject({
    dependencies: { pg: expect.any(String) },
    devDependencies: { "@types/pg": expect.any(String), "@redis/client": expect.any(String) },
  });
});

test("runtime/upstream is kept current in a project that has it", async () => {
  const root = await generate();
  expect(existsSync(join(root, "src/runtime/upstream"))).toBe(false);
  const project = requireProject(root);
  await addUpstream(project);
  applyPlan(projectPlan(project));
  const fresh = snapshot(join(root, "src/runtime/upstream"));
  age(root, `src/runtime/upstream/${Object.keys(fresh)[0]}`, firstLine("// a fault"));

  await upgrade(root, "--store", "memory");

  expect(snapshot(join(root, "src/runtime/upstream"))).toEqual(fresh);
});

test("--auth custom leaves an edited src/server.ts alone, and says what to add", async () => {
  const root = await generate(["--tools", "none"]);
  edit(root, "src/server.ts", (text) => text.replace("// instructions", "instructions"));
  const before = read(root, "src/server.ts");

  const { json } = await upgrade(root, "--auth", "custom");

  expect(json.notes).toContainEqual(expect.stringMatching(/^Add authenticate.*src\/server.ts/));
  expect(read(root, "src/server.ts")).toBe(before);
  expect(parseEnv(read(root, ".env")).MCP_AUTH).toBe("custom");
});
