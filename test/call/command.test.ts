import { join } from "node:path";
import { beforeAll, expect, test } from "vitest";
import { edit, write } from "../generator/support.js";
import { mcpGen, repository, scratch } from "../support/cli.js";
import { build, generate } from "../support/project.js";
import { enter, terminal } from "../support/terminal.js";

const tools = `import { setTimeout as sleep } from "node:timers/promises";
import { z } from "zod";
import { defineTool } from "../runtime/index.js";

export const count = defineTool({
  name: "count",
  description: "Add to a counter.",
  effect: "rerunnable",
  pinned: true,
  input: z.object({ zip: z.string(), by: z.int() }),
  output: z.object({ zip: z.string(), total: z.int() }),
  run: async ({ zip, by }, ctx) => ({ zip, total: await ctx.store.update<number>(zip, (n = 0) => n + by) }),
});
export const wipe = defineTool({
  name: "wipe",
  description: "Wipe it.",
  effect: "write",
  input: z.object({}),
  confirm: () => "Really wipe it?",
  run: async () => "wiped",
});
export const audit = defineTool({
  name: "audit",
  description: "For admins.",
  effect: "read",
  scopes: ["admin", "books:read"],
  run: async () => "in order",
});
export const slow = defineTool({
  name: "slow",
  description: "Take a while.",
  effect: "read",
  longRunning: true,
  input: z.object({}),
  async run(_, ctx) {
    ctx.progress(1, 2, "Half-way");
    await sleep(1600);
    return (await ctx.ask("How many?", z.object({ copies: z.int() }))) ?? "none";
  },
});
`;

async function project(flags) {
  const root = await generate(["--tools", "none", ...flags]);
  write(root, "src/tools/index.ts", tools);
  edit(
    root,
    ".env",
    (text) => `${text}\nMCP_STORE_URL=sqlite:${join(scratch(), "a.db")}\nMCP_JOB_WAIT_SECONDS=1\n`,
  );
  return root;
}

let root;
const run = (line, cwd = root) => mcpGen(line.split(" "), { cwd });
beforeAll(async () => {
  root = await project(["--with", "tool-search"]);
  await build(root);
});

test("list shows what the project lists", async () => {
  const { stdout } = await run("list", join(root, "src"));
  expect(stdout).toContain("count(zip: string, by: integer, idempotency_key: string)");
  expect(stdout).toContain("mcp-gen call search_tools");
});

test("call prints the key that it made, and that key replays the call", async () => {
  const first = await run("call count zip=007 by=2");
  expect(JSON.parse(first.stdout)).toEqual({ zip: "007", total: 2 });
  const [key] = /idempotency_key=\S+/.exec(first.stderr);

  const { json } = await run(`call count by=2 ${key} --args {"zip":"007"} --json`);
  expect(json.result.structuredContent).toMatchObject({
    total: 2,
    _notice: expect.stringContaining("Replay"),
  });
  expect(key).toContain(json.idempotencyKey);
});

test("a tool error exits 1, a mistake exits 2, and a dry run calls nothing", async () => {
  expect(await run("call count --json")).toMatchObject({
    exitCode: 1,
    json: { result: { isError: true } },
  });
  expect(await run("call count zap=1")).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining("It takes: zip"),
  });
  expect(await run("call wipe_it")).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining("It has: wipe"),
  });
  const { json } = await run("call count zip=a by=1 --dry-run --json");
  expect([json.ok, json.arguments.by, json.result]).toEqual([true, 1, undefined]);
});

test("an unlisted tool is reached, and runs only once it is confirmed", async () => {
  expect(await run("call wipe")).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining("Pass --yes"),
  });
  expect(await run("call wipe --yes")).toMatchObject({
    exitCode: 0,
    stdout: "wiped",
    stderr: expect.not.stringContaining("…"),
  });
  for (const [key, exitCode] of [
    [enter, 1],
    ["y", 0],
  ]) {
    const user = await terminal("mcp-gen", ["call", "wipe"], root);
    await user.on("Really wipe it?", key);
    expect(await user.exitCode).toBe(exitCode);
  }
});

test("a job is followed to its end, with its progress and its question", async () => {
  const { stdout, stderr } = await run("call slow --answer copies=3");
  expect(stderr).toMatch(/1\/2 Half-way[^]*Waiting for the job/);
  expect(stdout).toContain('"copies":3');

  const user = await terminal("mcp-gen", ["call", "slow"], root);
  await user.on("copies", "4", enter);
  await user.on('"copies": 4');
});

test("a project with HTTP alone is built and started, and keeps its data, and takes scopes", async () => {
  const http = await project(["--transport", "http", "--auth", "oauth"]);
  expect((await run("call count zip=a by=1", http)).stderr).toContain("npm run build");
  const second = await run("call count zip=a by=1", http);
  expect(second.stderr).not.toContain("npm run build");
  expect(JSON.parse(second.stdout).total).toBe(2);

  expect((await run("call audit", http)).stderr).toContain("add --scope NAME");
  expect((await run("call audit --scope admin --scope books:read", http)).stdout).toBe("in order");
  expect((await run("list --scope admin -- node server.js", http)).exitCode).toBe(2);
});

test("any server can be named by its command, also one of the legacy era", async () => {
  const server = join(repository, "test/call/legacy-server.js");
  const { json } = await run(`list --json -- node ${server}`, scratch());
  expect(json.tools.map(({ name }) => name)).toEqual(["double"]);
  expect((await run(`call double n=21 -- node ${server} a=b`, scratch())).stdout).toBe("42");
});

test("a server that does not start is reported with its stderr", async () => {
  const { exitCode, stderr } = await run("list -- node -e console.error('no-'+'luck')");
  expect([exitCode, stderr]).toEqual([1, expect.stringContaining("no-luck")]);
  expect((await run("list", scratch())).exitCode).toBe(2);
});
