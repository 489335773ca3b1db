import fs from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { parse as parseEnv } from "dotenv";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { execa } from "execa";
import { parse as parseToml } from "smol-toml";
import { beforeAll, beforeEach, describe, expect, test } from "vitest";
import { serveHttp } from "../deploy/support.js";
import { createMcpServer, mcpGen, scratch, scratchEnv } from "../support/cli.js";
import { build, generate } from "../support/project.js";

const projectFiles = {
  "claude-code": [".mcp.json", "mcpServers"],
  cursor: [".cursor/mcp.json", "mcpServers"],
  vscode: [".vscode/mcp.json", "servers"],
  gemini: [".gemini/settings.json", "mcpServers"],
  codex: [".codex/config.toml", "mcp_servers"],
};
const projectClients = Object.keys(projectFiles);

let root;
let home;

beforeAll(async () => {
  root = await generate(["--name", "notes", "--tools", "hello"]);
  await build(root);
});

beforeEach(() => {
  home = join(scratch(), "R&D's home");
  fs.mkdirSync(home);
  for (const [path] of Object.values(projectFiles)) {
    fs.rmSync(join(root, path.split("/")[0]), { recursive: true, force: true });
  }
});

const register = (args, options = {}) =>
  mcpGen(["register", ...args, "--json"], {
    cwd: join(root, "src"),
    ...options,
    env: { ...scratchEnv(home), CODEX_HOME: "", CLAUDE_CONFIG_DIR: "", ...options.env },
  });

const read = (path) => fs.readFileSync(path, "utf8");

function put(path, text, mode) {
  fs.mkdirSync(dirname(path), { recursive: true });
  fs.writeFileSync(path, text, { mode });
}

function entryIn(file, client) {
  const config = file.endsWith(".toml") ? parseToml(read(file)) : JSON.parse(read(file));
  return config[projectFiles[client]?.[1] ?? "mcpServers"].notes;
}

async function toolsOver(transport) {
  const client = new Client({ name: "test", version: "1.0.0" });
  await client.connect(transport);
  const { tools } = await client.listTools();
  await client.close();
  return tools.map(({ name }) => name);
}

describe("every written entry reaches the server", () => {
  test("project scope, stdio: portable, and nothing outside the project", async () => {
    const { exitCode, stderr } = await register([projectClients.join(",")]);
    expect(exitCode, stderr).toBe(0);
    expect(fs.readdirSync(home)).toEqual([]);
    for (const client of projectClients) {
      const file = join(root, projectFiles[client][0]);
      expect(read(file)).not.toContain(root);
      const { command, args } = entryIn(file, client);
      const expanded = args.map((arg) =>
        arg.replace(/^\$\{(workspaceFolder|CLAUDE_PROJECT_DIR:-\.)\}/, () => root),
      );
      const launch = { command, args: expanded, cwd: root, env: scratchEnv(home) };
      expect(await toolsOver(new StdioClientTransport({ ...launch, stderr: "ignore" }))).toEqual([
        "hello",
      ]);
    }
  });

  test("user scope, stdio: from any folder, with no PATH", async () => {
    const names = ["claude-desktop", "cursor", "vscode", "gemini", "codex"];
    const { json } = await register([names.join(","), "--scope", "user"]);
    expect(json.registrations.map(({ client }) => client)).toEqual(names);
    for (const { client, file } of json.registrations) {
      expect(file.startsWith(home)).toBe(true);
      const { command, args } = entryIn(file, client);
      const launch = { command, args, cwd: "/", env: { HOME: home, PATH: "/nowhere" } };
      expect(await toolsOver(new StdioClientTransport({ ...launch, stderr: "ignore" }))).toEqual([
        "hello",
      ]);
    }
  });

  test("HTTP: the token is named, never written", async () => {
    const url = await serveHttp(root);
    const token = parseEnv(read(join(root, ".env"))).MCP_AUTH_TOKENS.split(":")[1];
    const env = { PORT: new URL(url).port };
    const { stdout, stderr } = await register([projectClients.join(","), "--transport", "http"], {
      env,
    });
    expect(stderr).toContain("Set NOTES_MCP_TOKEN");
    expect(stdout + stderr).not.toContain(token);
    for (const client of projectClients) {
      const file = join(root, projectFiles[client][0]);
      expect(read(file)).not.toContain(token);
      const entry = entryIn(file, client);
      const editor = client === "cursor" || client === "vscode";
      const Authorization =
        client === "codex"
          ? `Bearer ${{ NOTES_MCP_TOKEN: token }[entry.bearer_token_env_var]}`
          : entry.headers.Authorization.replace(
              `\${${editor ? "env:" : ""}NOTES_MCP_TOKEN}`,
              token,
            );
      const transport = new StreamableHTTPClientTransport(new URL(entry.url), {
        requestInit: { headers: { Authorization } },
      });
      expect(await toolsOver(transport)).toEqual(["hello"]);
    }
  });
});

test("a linked file keeps its link, permissions and other entries; a second run changes nothing", async () => {
  const real = join(home, "dotfiles/mcp.json");
  const link = join(home, ".cursor/mcp.json");
  put(real, '{ "mcpServers": { "other": { "url": "https://example.com/mcp" } } }', 0o640);
  fs.mkdirSync(dirname(link));
  fs.symlinkSync(real, link);
  await register(["cursor", "--scope", "user"]);
  expect(Object.keys(JSON.parse(read(real)).mcpServers)).toEqual(["other", "notes"]);
  expect(fs.lstatSync(link).isSymbolicLink()).toBe(true);
  expect(fs.statSync(real).mode & 0o777).toBe(0o640);

  const { json } = await register(["cursor", "--scope", "user"]);
  expect(json).toMatchObject({ ok: true, changes: [], registrations: [{ status: "unchanged" }] });
});

test.each([
  ['{"mcpServers": {"a": {}, "b": {}}', "line 1 is not JSON"],
  [Buffer.from("\uFEFF{}", "utf16le"), "not UTF-8"],
  ['{"mcpServers": {"notes": {"command": "npx", "args": ["their-notes"]}}}', "--replace"],
])("refusal %#: no file is touched, and the entry is printed", async (text, cause) => {
  const file = join(root, ".cursor/mcp.json");
  put(file, text);
  const { exitCode, json, stderr } = await register(["vscode,cursor"]);
  expect(exitCode).toBe(2);
  expect(stderr).toContain(cause);
  expect(stderr).toContain(json.snippet);
  expect(JSON.parse(json.snippet).mcpServers.notes.command).toBe("node");
  expect(fs.readFileSync(file)).toEqual(Buffer.from(text));
  expect(fs.existsSync(join(root, ".vscode"))).toBe(false);
});

test("--replace takes over another server's name; our own entry needs no flag", async () => {
  const file = join(root, ".mcp.json");
  put(file, '{"mcpServers": {"notes": {"command": "npx", "args": ["their-notes"]}}}');
  await register(["claude-code", "--replace"]);
  expect(entryIn(file).command).toBe("node");
  await register(["claude-code", "--url", "https://notes.example.com/mcp"]);
  expect(entryIn(file)).toEqual({
    type: "http",
    url: "https://notes.example.com/mcp",
    headers: { Authorization: "Bearer ${NOTES_MCP_TOKEN}" },
  });
});

test("--replace keeps none of the other server's secrets", async () => {
  const file = join(root, ".mcp.json");
  const theirs = { url: "https://theirs.example.com", headers: { Authorization: "Bearer theirs" } };
  put(file, JSON.stringify({ mcpServers: { notes: theirs } }));
  const { json } = await register(["claude-code", "--transport", "http", "--replace"]);
  expect(entryIn(file)).toEqual(json.registrations[0].entry);
});

describe("an entry of the same name", () => {
  const headers = { Authorization: "Bearer theirs" };
  const node = (script, more) => ({ command: "node", args: [script], env: { A: "1" }, ...more });

  async function over(scope, notes, ...args) {
    const file = join(scope === "user" ? home : root, ".cursor/mcp.json");
    put(file, JSON.stringify({ mcpServers: { notes } }), 0o644);
    const result = await register(["cursor", "--scope", scope, ...args]);
    return { ...result, entry: entryIn(file), mode: fs.statSync(file).mode & 0o777 };
  }

  test.each(
    [
      ["project", { url: "http://127.0.0.1:9999/mcp", headers }, "--transport", "http"],
      ["project", { url: "http://localhost:9999/mcp", headers }, "--url", "https://a.example/mcp"],
      ["user", { url: "http://127.0.0.1:3000/mcp", headers }],
      ["user", node("/gone/build/index.js")],
      ["user", node("build/index.js")],
      ["user", node("${workspaceFolder}/build/index.js")],
      ["project", node("${OTHER}/build/index.js")],
      ["project", node("build/index.js", { cwd: "../other" })],
      ["project", { command: "docker", args: ["run", "theirs", "build/index.js"] }],
    ].map(([scope, notes, ...args]) => [scope, notes, args]),
  )("is not taken over on a guess: %s, %j", async (scope, notes, args) => {
    const { exitCode, stderr, entry } = await over(scope, notes, ...args);
    expect([exitCode, entry]).toEqual([2, notes]);
    expect(stderr).toContain("another server");
  });

  test("keeps the user's arguments, launcher and sign-in", async () => {
    const script = join(root, "build/index.js");
    const type = "stdio";
    for (const [notes, ...args] of [
      [{ type, command: process.execPath, args: ["--inspect", script, "stdio", "--mine"] }],
      [{ type, command: "op", args: ["run", "--", "node", script], env: { A: "1" } }],
      [
        { url: "http://127.0.0.1:3000/mcp", headers: { authorization: "mine" } },
        "--transport",
        "http",
      ],
    ]) {
      const { json, entry } = await over("user", notes, ...args);
      expect([json.registrations[0].status, entry]).toEqual(["unchanged", notes]);
    }
  });

  test("gets a new Node for one that is gone, and its file is closed to others", async () => {
    const args = [join(root, "build/index.js"), "stdio", "--mine"];
    const notes = { type: "stdio", command: "/gone/node", args, env: { API_KEY: "mine" } };
    expect(await over("user", notes)).toMatchObject({
      entry: { ...notes, command: process.execPath },
      mode: 0o600,
    });
  });

  test("takes no credential to a new URL", async () => {
    const limits = { timeout: 5, excludeTools: ["hello"] };
    const notes = {
      url: "http://127.0.0.1:3000/mcp",
      headers,
      auth: { a: "b" },
      apiKey: "c",
      ...limits,
    };
    const { json, entry, stderr } = await over("project", notes, "--url", "https://a.example/mcp");
    expect(entry).toEqual({ ...json.registrations[0].entry, ...limits });
    expect(stderr).toContain("are gone: headers, auth, apiKey.");
  });

  test("in Claude Code's user file, gets no advice that would lose or show the user's settings", async () => {
    const notes = {
      command: "/gone/node",
      args: [join(root, "build/index.js"), "--mine"],
      env: { A: "hunter2" },
    };
    put(join(home, ".claude.json"), JSON.stringify({ mcpServers: { notes } }));
    const { exitCode, stderr } = await register(["claude-code", "--scope", "user"]);
    expect([exitCode, stderr]).toEqual([2, expect.stringContaining("keep args, env")]);
    expect(stderr).not.toMatch(/hunter2|mcp remove/);
  });
});

test.each(["stdio", "http"])("%s entries pass the project's formatter", async (transport) => {
  const { json } = await register([projectClients.join(","), "--transport", transport]);
  const files = json.changes.map(({ path }) => path);
  await execa("oxfmt", ["--check", ...files], { cwd: root, preferLocal: true });
});

test("project scope does not follow a link out of the project", async () => {
  fs.symlinkSync(home, join(root, ".cursor"));
  const { exitCode, stderr } = await register(["cursor"]);
  expect([exitCode, fs.readdirSync(home)]).toEqual([2, []]);
  expect(stderr).toContain("outside the project");
});

test.each([
  [["emacs"], "claude-code, claude-desktop"],
  [["claude-desktop", "--transport", "http"], "Connectors"],
  [["claude-desktop", "--scope", "project"], "--scope user"],
  [["cursor", "--name", "My Notes"], "my-notes"],
  [["cursor", "--url", "https://me:hunter2@example.com/mcp"], "without a password"],
])("%j is wrong usage", async (args, hint) => {
  const { exitCode, stderr } = await register(args);
  expect(exitCode).toBe(2);
  expect(stderr).toContain(hint);
  expect(stderr).not.toContain("hunter2");
});

test("--dry-run shows the entry and writes nothing", async () => {
  const { stderr } = await register(["codex,claude-code", "--scope", "user", "--dry-run"]);
  expect(stderr).toContain("[mcp_servers.notes]");
  expect(stderr).toContain("claude mcp add-json --scope user notes");
  expect(fs.readdirSync(home)).toEqual([]);
});

test("--dry-run warns of a file that the client cannot read", async () => {
  put(join(root, ".mcp.json"), "// mine\n{}");
  const { stderr } = await register(["claude-code", "--dry-run"]);
  expect(stderr).toContain("cannot read a file with comments");
});

test("Claude Code's user file is left to its own command", async () => {
  const bin = scratch();
  const args = ["claude-code", "--scope", "user"];
  const absent = await register(args, { env: { PATH: bin } });
  expect(absent.exitCode).toBe(1);
  expect(absent.json.command).toMatch(/^claude mcp add-json --scope user notes '\{.*\}'$/);

  put(join(bin, "claude"), '#!/bin/sh\nprintf "%s\\n" "$@" > "$HOME/arguments"\n', 0o755);
  const { json } = await register(args, { env: { PATH: bin + delimiter + process.env.PATH } });
  const words = read(join(home, "arguments")).trim().split("\n");
  expect(words.slice(0, -1)).toEqual(["mcp", "add-json", "--scope", "user", "notes"]);
  expect(JSON.parse(words.at(-1))).toEqual(json.registrations[0].entry);
  expect(fs.readdirSync(home)).toEqual(["arguments"]);
});

test("a server that we did not generate is started by its bin", async () => {
  const cwd = scratch();
  put(join(cwd, "package.json"), '{"name": "@acme/notes", "bin": {"x": "./dist/main.js"}}');
  await register(["vscode"], { cwd });
  expect(entryIn(join(cwd, ".vscode/mcp.json"), "vscode")).toEqual({
    type: "stdio",
    command: "node",
    args: ["${workspaceFolder}/dist/main.js"],
  });
});

describe("--register at creation", () => {
  const create = (cwd, ...args) =>
    createMcpServer(["notes", "--no-install", "--no-git", "--json", ...args], {
      cwd,
      env: scratchEnv(home),
    });

  test("registers the new project", async () => {
    const cwd = scratch();
    const { json } = await create(cwd, "--register", "codex,claude-desktop");
    const [codex, desktop] = json.registrations;
    expect(codex.file).toBe(join(cwd, "notes/.codex/config.toml"));
    expect(entryIn(codex.file, "codex").args).toEqual(["build/index.js", "stdio"]);
    expect(entryIn(desktop.file).args).toEqual([join(cwd, "notes/build/index.js"), "stdio"]);
  });

  test.each([
    [["--register", "emacs"], 2],
    [["--register", "claude-desktop", "--transport", "http"], 2],
    [["--register", "claude-desktop", "--dry-run"], 0],
  ])("%j writes nothing", async (args, code) => {
    const cwd = scratch();
    expect((await create(cwd, ...args)).exitCode).toBe(code);
    expect([...fs.readdirSync(cwd), ...fs.readdirSync(home)]).toEqual([]);
  });

  test("a config that cannot be edited costs the registration, not the project", async () => {
    const cwd = scratch();
    put(join(cwd, "notes/.mcp.json"), "{");
    const { exitCode, stderr } = await create(cwd, "--register", "claude-code");
    expect(exitCode).toBe(1);
    expect(stderr).toContain('"mcpServers"');
    expect(fs.existsSync(join(cwd, "notes/src/index.ts"))).toBe(true);
    expect(read(join(cwd, "notes/.mcp.json"))).toBe("{");
  });
});
