import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { stripVTControlCharacters } from "node:util";
import { expect, test, vi } from "vitest";
import { mcpGen, scratch } from "../support/cli.js";
import { generate, script } from "../support/project.js";
import { ctrlC, down, enter, patience, terminal } from "../support/terminal.js";
import { isNodeTooOld } from "../workers/support.js";
import { edit, isRunning, pathWith, read, readJson, write } from "./support.js";

test("creation asks for all that is open", async () => {
  const cwd = scratch();
  const user = await terminal("create-mcp-server", ["--no-install"], cwd);

  await user.on("Where should it go?", "Team Notes", enter);
  await user.on("What does it do?", "Keeps notes.", enter);
  await user.on("How will clients connect?", down, down, enter);
  await user.on("Where should it keep its state?", down, enter);
  await user.on("Which tools", " ", down, " ", down, " ", enter);
  await user.on("Name a tool of your own", "2fa", enter);
  await user.on("Start with a letter", "\x7f\x7f\x7f", "a,b", enter);
  await user.on("one name at a time", "\x7f\x7f\x7f", "Find Note", enter);
  await user.on("What kind of tool is find_note?", enter);
  await user.on("leave empty to go on", "add_note", enter);
  await user.on("What kind of tool is add_note?", enter);
  await user.on("leave empty to go on", enter);
  await user.on("How should HTTP clients sign in?", down, enter);
  await user.on("Add it to a client", enter);

  expect(await user.exitCode).toBe(0);
  expect(user.raw()).not.toContain("Warning");
  const root = join(cwd, "Team Notes");
  expect(readJson(root, ".mcp-gen/project.json").answers).toMatchObject({
    description: "Keeps notes.",
    transport: "http",
    store: "memory",
    auth: "oauth",
  });
  expect(readdirSync(join(root, "src/tools"))).toEqual([
    "add-note.ts",
    "find-note.ts",
    "hello.ts",
    "index.ts",
  ]);
  expect(read(root, "src/tools/find-note.ts")).toContain('effect: "read"');
});

test("Workers is on offer, and an old Node is told at once", async () => {
  const cwd = scratch();
  const flags = "a --no-install --tools hello --register none --description Notes".split(" ");
  const user = await terminal("create-mcp-server", flags, cwd);

  await user.on("on Cloudflare Workers", down, down, down, enter);
  if (isNodeTooOld) {
    await user.on("needs Node 22.19.0 or later");
    expect([await user.exitCode, readdirSync(cwd)]).toEqual([2, []]);
    return;
  }
  await user.on("a random token in .dev.vars", enter);
  expect(await user.exitCode).toBe(0);
  expect(readJson(join(cwd, "a"), ".mcp-gen/project.json").answers.platform).toBe("workers");
});

test.for(["--language go", "--store memory", "--platform node"])(
  "Workers is not on offer with %s",
  async (flags) => {
    const args = `a --description Notes ${flags}`.split(" ");
    const user = await terminal("create-mcp-server", args, scratch());
    await user.on("a service on a network", ctrlC);
    await user.exitCode;
    expect(user.raw()).not.toContain("Workers");
  },
);

test("a database is asked for its URL, a task can be a read, and the frame holds to the last line", async () => {
  const cwd = scratch();
  const flags = "a --no-install --transport stdio --register none --description Reports".split(" ");
  const user = await terminal("create-mcp-server", flags, cwd);

  await user.on("your own SQL exactly once", down, down, down, enter);
  await user.on("What is the database's URL?", "redis://x", enter);
  await user.on("percent-encoded", "\x7f".repeat(9), "postgres://u:p@db.example/app", enter);
  await user.on("Which tools", " ", down, down, " ", enter);
  await user.on("Name a tool of your own", "report", enter);
  await user.on("What kind of tool is report?", ...Array(5).fill(down), enter);
  await user.on("leave empty to go on", enter);

  await user.on("Done.");
  expect(await user.exitCode).toBe(0);
  expect(read(cwd, "a/.env")).toContain("MCP_STORE_URL=postgres://u:p@db.example/app");
  expect(read(cwd, "a/src/tools/report.ts")).toMatch(/effect: "read",\s+longRunning: true/);
  const lines = stripVTControlCharacters(user.raw()).trim().split(/\r*\n/);
  expect([lines[0], lines.at(-1)]).toEqual(["┌  create-mcp-server", "└  Done."]);
  const report = lines.slice(
    lines.findIndex((line) => line.includes(" directory ")),
    -1,
  );
  expect(report.join()).toContain("Next:");
  expect(report.filter((line) => !/^\r?│/.test(line))).toEqual([]);
});

test("flags make a task of any effect, whose own test passes", async () => {
  const root = await generate(["--tools", "report:task:read"]);
  const add = (line) => mcpGen(["add-tool", ...line.split(" ")], { cwd: root });

  expect((await add("audit --kind task --effect read")).exitCode).toBe(0);
  expect((await add("other --kind write --effect read")).stderr).toContain("needs --kind task");

  for (const name of ["report", "audit"]) {
    expect(read(root, `src/tools/${name}.ts`)).toMatch(/effect: "read",\s+longRunning: true/);
  }
  expect(await script(root, "test")).toMatch(/Test Files +2 passed/);
});

test.each([
  ["--yes", ["--yes"], {}],
  ["CI=1", [], { CI: "1" }],
])("with %s nothing is asked, even on a terminal", async (_, args, env) => {
  const user = await terminal("create-mcp-server", ["a", "--no-install", ...args], scratch(), env);

  expect(await user.exitCode).toBe(0);
});

test("a folder that will not do is refused before any other question", async () => {
  const cwd = scratch();
  write(cwd, "a/README.md", "mine");

  expect(await (await terminal("create-mcp-server", ["a"], cwd)).exitCode).toBe(2);

  const user = await terminal("create-mcp-server", [], cwd);
  await user.on("Where should it go?", "a", enter);
  await user.on("README.md already exists", "b", enter);
  await user.on("What does it do?");
});

test("Ctrl-C at a question exits 130 with nothing written", async () => {
  const cwd = scratch();
  const user = await terminal("create-mcp-server", ["a"], cwd);

  await user.on("What does it do?", ctrlC);

  await user.on("Nothing was written");
  expect(await user.exitCode).toBe(130);
  expect(readdirSync(cwd)).toEqual([]);
  expect(user.raw().lastIndexOf("\x1b[?25h")).toBeGreaterThan(user.raw().lastIndexOf("\x1b[?25l"));
});

test("Ctrl-C during the install exits 130, stops its children and says what is on disk", async () => {
  const cwd = scratch();
  const PATH = pathWith("bun", "trap '' TERM INT; sleep 600 & echo $$ $! > pids; wait");
  const user = await terminal("create-mcp-server", ["a", "-y", "--pm", "bun", "--no-smoke"], cwd, {
    PATH,
  });
  await vi.waitFor(() => expect(read(cwd, "a/pids")).toMatch(/\d \d+\n/), patience);
  const pids = read(cwd, "a/pids").trim().split(" ").map(Number);
  expect(pids.map(isRunning)).toEqual([true, true]);

  await user.on("bun install", ctrlC);

  await user.on(`files are in ${join(cwd, "a")}`);
  expect(await user.exitCode).toBe(130);
  await vi.waitFor(() => expect(pids.map(isRunning)).toEqual([false, false]), patience);
});

test("add-tool asks for all that is open, and remove asks before it deletes edits", async () => {
  const root = await generate(["--tools", "none"]);
  const path = "src/tools/send-invoice.ts";
  const adding = await terminal("mcp-gen", ["add-tool"], root);
  await adding.on("What is its name?", "sendInvoice", enter);
  await adding.on("What kind of tool is send_invoice?");
  // Nobody waits for a question, and what is written meanwhile stays.
  expect((await mcpGen(["add-tool", "other"], { cwd: root })).stderr).toBe("");
  await adding.on("What kind of tool is send_invoice?", enter);
  await adding.on("Describe it", "Mail it.", enter);
  await adding.on("What are its arguments?", "to:string", enter);
  await adding.on("What does it return?", enter);
  expect(await adding.exitCode).toBe(0);
  expect(read(root, path)).toMatch(/"Mail it.",\s+effect: "write",\s+input: .*to: z.string/);
  expect(read(root, "src/tools/index.ts")).toMatch(/other\.js[^]*send-invoice\.js/);

  edit(root, path, (text) => `${text}// mine\n`);
  for (const [key, exitCode, stays] of [
    [enter, 2, true],
    ["y", 0, false],
  ]) {
    const removing = await terminal("mcp-gen", ["remove", "send_invoice"], root);
    await removing.on("Delete them?", key);
    expect(await removing.exitCode).toBe(exitCode);
    expect(existsSync(join(root, path))).toBe(stays);
  }
});
