import { existsSync, mkdirSync, readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { parse as parseEnv } from "dotenv";
import { execa } from "execa";
import { describe, expect, test } from "vitest";
import { createMcpServer, scratch } from "../support/cli.js";
import { awkwardText, pathWith, read, readJson, snapshot, write } from "./support.js";

const filesOnly = ["--no-install", "--no-git", "--json"];

describe("directory, package name and server name", () => {
  test.each([
    [["."], ".", "team-notes", "team-notes"],
    [["My Notes"], "My Notes", "my-notes", "my-notes"],
    [["services/notes/"], "services/notes", "notes", "notes"],
    [["@acme/notes"], "notes", "@acme/notes", "notes"],
    [["http"], "http", "http-mcp", "http-mcp"],
    [["x", "--name", "@acme/2do.list"], "x", "@acme/2do.list", "mcp-2do-list"],
  ])("%j", async (args, folder, packageName, serverName) => {
    const cwd = join(scratch(), "Team Notes");
    mkdirSync(cwd);

    const { json } = await createMcpServer([...args, ...filesOnly], { cwd });

    expect(json).toMatchObject({ ok: true, directory: join(cwd, folder), answers: { serverName } });
    expect(readJson(json.directory, "package.json").name).toBe(packageName);
  });

  test("the printed cd works in a shell", async () => {
    const cwd = scratch();
    const { json } = await createMcpServer(["Tom's $HOME notes", ...filesOnly], { cwd });

    expect((await execa("sh", ["-c", `${json.next[0]} && pwd`], { cwd })).stdout).toBe(
      json.directory,
    );
  });
});

describe("a folder that is not empty", () => {
  test("is used if nothing collides", async () => {
    const cwd = scratch();
    write(cwd, "draft.txt", "mine");
    write(cwd, "src/notes.txt", "mine");

    expect((await createMcpServer([".", ...filesOnly], { cwd })).exitCode).toBe(0);
    expect(snapshot(cwd)).toMatchObject({ "draft.txt": "mine", "src/notes.txt": "mine" });
  });

  test("is left alone otherwise, with every collision named", async () => {
    const cwd = scratch();
    for (const path of ["README.md", ".env", "test"]) write(cwd, path, "mine");
    const before = snapshot(cwd);

    const { exitCode, stderr } = await createMcpServer([".", ...filesOnly], { cwd });

    expect(exitCode).toBe(2);
    for (const part of ["README.md already", ".env already", "test is a file"]) {
      expect(stderr).toContain(part);
    }
    expect(snapshot(cwd)).toEqual(before);
  });

  test("gets a short refusal if it holds a whole project", async () => {
    const cwd = scratch();
    await createMcpServer([".", ...filesOnly], { cwd });

    const { stderr } = await createMcpServer([".", ...filesOnly], { cwd });

    expect(stderr).toMatch(/(.* already exists\n){11} +and \d+ more\n/);
  });
});

test.each([
  [[], /directory is missing/],
  [["a", "b"], /too many arguments/],
  [["a", "--stor", "redis"], /Did you mean --store/],
  [["a", "--transport", "sse"], /stdio, http, both/],
  [["a", "--store", "mongo"], /sqlite, memory, redis, postgres/],
  [["a", "--auth", "basic"], /token, oauth, .*none/],
  [["a", "--pm", "deno"], /npm, pnpm, yarn, bun/],
  [["a", "--tools", "send_invoice"], /send_invoice:KIND/],
  [["a", "--tools", "x:delete"], /read, idempotent, rerunnable, write, task, handle/],
  [["a", "--tools", "shop,placeOrder:write"], /place_order already exists/],
  [["a", "--tools", "cart:handle,get_cart:read"], /get_cart already exists/],
  [["a", "--name", "My Notes"], /Try my-notes/],
  [["a", "--registry-name", "notes"], /NAMESPACE\/NAME/],
  [["a", "--store-url", "mysql://me:hunter2@db"], /redis:\/\/HOST/],
  [["a", "--store", "redis", "--store-url", "postgres://me:hunter2@db/x"], /names a postgres/],
])("%j exits 2 before any write", async (args, message) => {
  const cwd = scratch();

  const { exitCode, json, stderr } = await createMcpServer([...args, ...filesOnly], { cwd });

  expect(exitCode).toBe(2);
  expect(json).toEqual({ ok: false, error: expect.stringMatching(message) });
  expect(stderr).not.toContain("hunter2");
  expect(readdirSync(cwd)).toEqual([]);
});

test("--dry-run lists what a real run writes, and writes nothing", async () => {
  const cwd = scratch();

  const dry = await createMcpServer(["a", "--dry-run", "--json"], { cwd });
  expect(readdirSync(cwd)).toEqual([]);

  const real = await createMcpServer(["a", ...filesOnly], { cwd });
  expect(Object.keys(dry.json).sort()).toEqual(Object.keys(real.json).sort());
  const written = Object.keys(snapshot(join(cwd, "a"))).filter((path) => !path.endsWith("/"));
  expect(dry.json.changes.map(({ path }) => path).sort()).toEqual(written.sort());
});

test("the defaults are printed", async () => {
  const { stdout } = await createMcpServer(["a", "--no-install", "--no-git"]);

  expect(stdout).toMatch(/transport +both\n +store +sqlite\n +auth +token\n +tools +shop\n/);
});

test("secrets go to an owner-only, git-ignored .env and nowhere else", async () => {
  const url = "postgres://me:hunter2$x'y@127.0.0.1/db?a=1&b=2#c";
  const { json, stdout, stderr } = await createMcpServer([
    "a",
    "--store-url",
    url,
    "--no-install",
    "--json",
  ]);
  const { ".env": text, ...others } = snapshot(json.directory);
  const env = parseEnv(text);

  expect(json.answers.store).toBe("postgres");
  expect(env).toEqual({
    MCP_STORE_URL: url.replace("'", "%27"),
    MCP_AUTH_TOKENS: expect.stringMatching(/^me:\w{48}$/),
  });
  expect(JSON.stringify([others, stdout, stderr])).not.toMatch(
    new RegExp(`hunter2|${env.MCP_AUTH_TOKENS.slice(3)}`),
  );
  expect(statSync(join(json.directory, ".env")).mode & 0o777).toBe(0o600);
  const ignored = await execa("git", ["check-ignore", ".env", ".env.example"], {
    cwd: json.directory,
  });
  expect(ignored.stdout).toBe(".env");
});

test("a description stays text", async () => {
  const { json } = await createMcpServer(["a", "--description", awkwardText, ...filesOnly]);

  expect(readJson(json.directory, "package.json").description).toBe(awkwardText);
  expect(read(json.directory, "README.md")).toContain('R&D\'s "fast" \\<notes\\>');
});

test("no repository is started inside another", async () => {
  const cwd = scratch();
  await execa("git", ["init"], { cwd });

  const { json } = await createMcpServer(["a", "--no-install", "--json"], { cwd });

  expect(json.steps[0]).toMatchObject({ name: "git", status: "skipped" });
  expect(existsSync(join(cwd, "a/.git"))).toBe(false);
});

describe("the install", () => {
  test.each(["pnpm", "yarn", "bun"])("is done by %s when that started us", async (manager) => {
    const env = {
      npm_config_user_agent: `${manager}/1.2.3 npm/? node/v20.20.0 linux x64`,
      PATH: pathWith(manager, 'mkdir -p node_modules; echo "$1 $NODE_ENV" >> calls'),
      NODE_ENV: "production",
    };

    const { json } = await createMcpServer(["a", "--no-smoke", "--no-git", "--json"], { env });

    expect(read(json.directory, "calls")).toBe("install development\nrun development\n");
    expect(json.next.at(-1)).toBe(`${manager} run dev`);
  });

  test.each([
    [
      "yarn",
      "[ -f yarn.lock ] || { echo create an empty yarn.lock file; exit 1; }; mkdir -p node_modules",
    ],
    ["pnpm", "[ ! -f pnpm-workspace.yaml ] || mkdir -p node_modules"],
  ])("by %s works below a workspace that does not list the project", async (manager, body) => {
    const args = ["a", "--pm", manager, "--no-smoke", "--no-git", "--json"];

    const cwd = scratch();
    write(cwd, "pnpm-workspace.yaml", "packages: [packages/*]\n");

    const { json } = await createMcpServer(args, { cwd, env: { PATH: pathWith(manager, body) } });

    expect(json.ok).toBe(true);
    expect(existsSync(join(json.directory, "node_modules"))).toBe(true);
  });

  test("is followed by our own mcp-gen, not by another package's on the PATH", async () => {
    const env = { PATH: pathWith("npm", "exit 0", pathWith("mcp-gen", "exit 1", "/usr/bin:/bin")) };

    const { json } = await createMcpServer(["a", "--no-smoke", "--no-git", "--json"], { env });

    expect(json.next[1]).toMatch(/^node .*bin\/mcp-gen.js'? add-tool$/);
  });

  test("may fail: the project is kept, and the output and the way on are shown", async () => {
    const cwd = scratch();
    const env = { PATH: pathWith("bun", "echo no network >&2; exit 1") };

    const { exitCode, stdout } = await createMcpServer(["a", "--pm", "bun", "--no-smoke"], {
      cwd,
      env,
    });

    expect(exitCode).toBe(1);
    expect(stdout).toMatch(/bun install failed:\nno network/);
    expect(stdout).toContain("cd a\n  bun install\n  bun run build");
    expect(existsSync(join(cwd, "a/src/index.ts"))).toBe(true);
  });
});
