import fs from "node:fs";
import { join } from "node:path";
import { parse as parseEnv } from "dotenv";
import { execa } from "execa";
import { parse as parseToml } from "smol-toml";
import { beforeAll, beforeEach, expect, test, vi } from "vitest";
import { lastingPath } from "../../src/clients/interpreter.js";
import { findServer, register as registerServer } from "../../src/commands/register.js";
import { addTool, connect, small } from "../build/support.js";
import { edit, read, write } from "../generator/support.js";
import { mcpGen, scratch, scratchEnv } from "../support/cli.js";
import { build, generate } from "../support/project.js";

const secret = "hunter2 #'hunter2";
const inProject = "claude-code,cursor,vscode,gemini,codex";
let root;
let home;

beforeAll(async () => {
  root = await generate(["--name", "notes", ...small]);
  const settings = `NOTES_DIR: z.string().meta({ description: "The notes.", path: "directory" }),
    PIN: z.string().meta({ secret: true }), LABEL: z.string().optional(),
    HITS: z.array(z.coerce.number()).optional(),`;
  edit(root, "src/config.ts", (text) =>
    text.replace(/\/\/ BILLING_URL: z.*/, settings).replace("= []", '= ["NOTES_DIR"]'),
  );
  addTool(
    root,
    "seen",
    "",
    "const { NOTES_DIR, PIN, LABEL } = process.env; return [NOTES_DIR, PIN, LABEL];",
  );
  await build(root);
  await execa("git", ["init", "--quiet"], { cwd: root });
});

beforeEach(() => {
  home = scratch();
  for (const path of [".mcp.json", ".cursor", ".vscode", ".gemini", ".codex", ".env"]) {
    fs.rmSync(join(root, path), { recursive: true, force: true });
  }
});

const register = (clients, args = [], cwd = root) =>
  mcpGen(["register", clients, "--json", ...args], {
    cwd,
    env: { ...scratchEnv(home), APPDATA: home, CODEX_HOME: "", CLAUDE_CONFIG_DIR: "" },
  });

function entryIn({ file }) {
  const config = (file.endsWith(".toml") ? parseToml : JSON.parse)(fs.readFileSync(file, "utf8"));
  return Object.values(config.servers ?? config.mcpServers ?? config.mcp_servers)[0];
}

async function seenBy({ command, args, env }) {
  const expanded = args.map((arg) => arg.replace(/^\$\{.*?\}/, () => root));
  return JSON.parse(await (await connect(expanded, { command, env })).text("seen"));
}

test("names each missing setting and writes nothing, or asks for them", async () => {
  const { exitCode, json } = await register("cursor");
  expect(exitCode).toBe(2);
  expect(json.missing).toEqual(["NOTES_DIR", "PIN"]);
  expect(json.error).toContain("NOTES_DIR: The notes. Pass --env NOTES_DIR=VALUE, or -- VALUE.");
  expect(fs.existsSync(join(root, ".cursor"))).toBe(false);

  write(root, ".env", "PIN=1234\n");
  const supply = vi.fn(async () => ({ NOTES_DIR: home }));
  const options = { supply, command: [], notify() {} };
  const { steps } = await registerServer(await findServer(root), ["cursor"], options);
  expect(supply.mock.calls).toMatchObject([[[{ name: "NOTES_DIR" }]]]);
  expect(await seenBy(entryIn(steps[0].registration))).toEqual([home, "1234", null]);
});

test.each([
  [["--env", "HITS=1,many", "--", "/notes"], /HITS: .*number/],
  [["--", "/notes", "--hits", "1", "--hits", "many"], /HITS: .*number/],
  [["--env", "label=x", "--", "/notes"], /reads LABEL, not label/],
])("%j is refused, since the server would not take it", async (args, message) => {
  const { exitCode, json } = await register("cursor", ["--env", "PIN=1234", ...args]);
  expect([exitCode, fs.existsSync(join(root, ".cursor"))]).toEqual([2, false]);
  expect(json.error).toMatch(message);
});

test("project files get values and arguments, .env gets the secret, and a second run keeps them", async () => {
  const label = 'a="b" \\ é';
  const args = ["--env", `PIN=${secret}`, "--env", `LABEL=${label}`, "--", "my notes"];
  const { json, stdout, stderr } = await register(inProject, args);
  expect(stdout + stderr).not.toContain("hunter2");
  expect(json.registrations.map((each) => entryIn(each).env)).toEqual(
    Array(5).fill({ LABEL: label }),
  );
  const found = await execa("git", ["grep", "--untracked", "hunter2"], {
    cwd: root,
    reject: false,
  });
  expect(found.exitCode).toBe(1);
  expect(await seenBy(entryIn(json.registrations[1]))).toEqual([`${root}/my notes`, secret, label]);

  const again = await register(inProject);
  expect(again.json.registrations.map(({ status }) => status)).toEqual(Array(5).fill("unchanged"));
  const moved = await register("codex", ["--", home]);
  expect(entryIn(moved.json.registrations[0])).toEqual({
    command: "node",
    args: ["build/index.js", "stdio", home],
    env: { LABEL: label },
  });
});

test("a user's file holds the secret privately, unless git would track it", async () => {
  const args = ["--scope", "user", "--env", `PIN=${secret}`, "--", "."];
  const { json, stdout } = await register("claude-desktop,cursor,vscode,gemini,codex", args);
  expect(stdout).not.toContain("hunter2");
  for (const each of json.registrations) {
    expect(entryIn(each).env).toEqual({ PIN: secret });
    if (process.platform !== "win32") expect(fs.statSync(each.file).mode & 0o077).toBe(0);
  }
  expect(await seenBy(entryIn(json.registrations[0]))).toEqual([root, secret, null]);
  expect(fs.existsSync(join(root, ".env"))).toBe(false);

  const byCommand = await register("claude-code", ["--dry-run", ...args]);
  expect(byCommand.stdout + byCommand.stderr).not.toContain("hunter2");
  expect(byCommand.json.changes).toEqual([{ action: "create", path: ".env" }]);

  await execa("git", ["init", "--quiet"], { cwd: home });
  const tracked = await register("cursor", args);
  expect(entryIn(tracked.json.registrations[0]).env).toBeUndefined();
  expect(parseEnv(read(root, ".env"))).toEqual({ PIN: secret });
});

test("where git tracks .env, the entry names the variable", async ({ onTestFinished }) => {
  write(root, ".env", "");
  await execa("git", ["add", "--force", ".env"], { cwd: root });
  onTestFinished(() => execa("git", ["rm", "--cached", "--force", ".env"], { cwd: root }));
  const { json } = await register(inProject, ["--env", `PIN=${secret}`, "--", home]);
  expect(json.registrations.map(entryIn).map(({ env, env_vars }) => env_vars ?? env.PIN)).toEqual([
    "${PIN}",
    "${env:PIN}",
    "${env:PIN}",
    "${PIN}",
    ["PIN"],
  ]);
  expect(read(root, ".env")).toBe("");
});

test("of another's server, a secret is known by its name or its value", async () => {
  const cwd = scratch();
  write(cwd, "package.json", '{ "name": "other", "main": "index.js" }');
  const env = ["API_KEY=hunter2", "DB=postgres://me:hunter2@db/x", "MAX_TOKENS=5"];
  const { json } = await register(
    "cursor",
    env.flatMap((pair) => ["--env", pair]),
    cwd,
  );
  expect(entryIn(json.registrations[0]).env).toEqual({
    API_KEY: "${env:API_KEY}",
    DB: "${env:DB}",
    MAX_TOKENS: "5",
  });
});

test.each([
  [["--env", "hunter2"], "NAME=VALUE"],
  [["--", "dir", "--pin=hunter2"], "--env PIN=VALUE"],
  [["--", "dir", "--lable", "x"], "no option --lable"],
  [["--", "dir", "hunter2"], "that many bare arguments"],
  [["vscode"], "with commas"],
])("refuses %j", async (args, message) => {
  const { exitCode, stderr } = await register("cursor", args);
  expect([exitCode, stderr]).toEqual([2, expect.stringContaining(message)]);
  expect(stderr).not.toContain("hunter2");
  expect(fs.existsSync(join(root, ".cursor"))).toBe(false);
});

test.skipIf(process.platform === "win32")("a versioned program is named by its link", (context) => {
  write(home, "Cellar/20.1.2/node", "");
  const program = join(home, "Cellar/20.1.2/node");
  vi.stubEnv("PATH", home);
  context.onTestFinished(() => vi.unstubAllEnvs());
  expect(lastingPath(program)).toBe(program);
  fs.symlinkSync(program, join(home, "node"));
  expect(lastingPath(program)).toBe(join(home, "node"));
});
