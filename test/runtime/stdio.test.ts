import { symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { beforeAll, expect, it } from "vitest";
import { scratch } from "../support/cli.js";
import { buildFixture, launch } from "./process.js";
import { message } from "./wire.js";

let entry;
beforeAll(async () => void (entry = await buildFixture()));

const callOf = (id, name, args) => message("tools/call", { name, arguments: args }, { id });
const write = { ms: 500, idempotency_key: "one-write" };

it("keeps what tools and libraries print off the protocol stream, also when run through a link", async () => {
  const link = join(scratch(), "server");
  symlinkSync(entry, link);
  const server = launch(link, []);
  server.send(callOf(1, "noisy"));
  await server.reply(1);
  server.send(callOf(2, "whoami"));
  expect((await server.reply(2)).result.content[0].text).toContain('"user":"local"');
  expect(server.stdout.trim().split("\n")).toHaveLength(2);
  for (const text of [
    "while loading",
    "from console",
    "from stdout",
    "from a logger",
    "nobody awaits",
  ]) {
    await server.logged(text);
  }
});

it.each([
  ["all pipes are destroyed", ({ child }) => child.stdio.forEach((pipe) => pipe.destroy())],
  ["only stdout closes", ({ child, send }) => (child.stdout.destroy(), send(callOf(3, "whoami")))],
])("exits when %s, stopping a read and finishing a write", async (_, leave) => {
  const env = { HOME: scratch(), MCP_DRAIN_SECONDS: "3000" };
  const server = launch(entry, ["stdio"], env);
  server.send(callOf(1, "wait_read", { ms: 3_000_000 }));
  server.send(callOf(2, "wait_write", write));
  await expect.poll(() => server.stderr.match(/"began"/g)?.length, { timeout: 30_000 }).toBe(2);
  leave(server);
  expect(await server.exited).toBe(0);

  const next = launch(entry, [], env);
  next.send(callOf(1, "wait_write", write));
  expect((await next.reply(1)).result._meta).toHaveProperty(["idempotency/replay"]);
});

it("answers a message over a limit and goes on, but ends with the cause on an endless line", async () => {
  const server = launch(entry, []);
  server.child.stdin.write("not json\n");
  server.send(callOf(1, "take_list", { any: "€".repeat(400_000) }));
  server.send(callOf(2, "take_list", { list: Array(1e5).fill(1) }));
  server.child.stdin.write(
    `${JSON.stringify(callOf(3, "take_list", { any: 0 })).replace('"any":0', `"any":${"[".repeat(1e5)}${"]".repeat(1e5)}`)}\n`,
  );
  server.send(callOf(4, "x".repeat(500_000)));
  server.send(callOf(5, "whoami"));
  server.send({ jsonrpc: "2.0", id: 6, method: "tools/list", params: 5 });
  expect((await server.reply(1)).error.message).toContain("larger than 1048576 bytes");
  expect((await server.reply(2)).error.message).toContain("more than 10000 elements");
  expect((await server.reply(3)).error.message).toContain("64 levels");
  expect((await server.reply(4)).error.code).toBe(-32602);
  expect((await server.reply(5)).result.isError).toBeUndefined();
  expect((await server.reply(6)).error.code).toBe(-32600);
  expect(server.stdout.length).toBeLessThan(4000);

  server.child.stdin.write("x".repeat(5e6));
  expect(await server.exited).toBe(1);
  expect(server.stderr).toContain("a line of more than 4194304 bytes");
});

it.each([
  [["sse"], {}, "the name of a transport, such as stdio or http"],
  [[], { MCP_STORE_URL: "redis://:hunter2@127.0.0.1" }, "must start with sqlite: or memory:"],
])("names what stops start-up, without a stack (%j %j)", async (args, env, expected) => {
  const server = launch(entry, args, env);
  expect(await server.exited).toBe(1);
  expect(server.stderr).toContain(expected);
  expect(server.stderr + server.stdout).not.toMatch(/hunter2|\n +at /);
});

it("reads .env from the project's root as editors save it, below the real environment", async () => {
  const dotenv = join(dirname(entry), "../.env");
  async function secondCall(env) {
    const server = launch(entry, [], env);
    server.send(callOf(1, "whoami"));
    server.send(callOf(2, "whoami"));
    return (await server.reply(2)).result.content[0].text;
  }
  for (const text of [
    "\ufeffMCP_RATE_LIMIT=1\r\n",
    '# why\r\n\r\nexport MCP_RATE_LIMIT = "1" # low\r\n',
    "A=1\n   \nMCP_RATE_LIMIT=1",
    "  # note\nMCP_RATE_LIMIT=1",
    "no equals sign\nMCP_RATE_LIMIT=1",
    "NOTE= \nMCP_RATE_LIMIT=1",
    "A=1\rmcp_rate_limit=1\r",
  ]) {
    writeFileSync(dotenv, text);
    expect(await secondCall({})).toContain("Rate limit reached");
  }
  expect(await secondCall({ MCP_RATE_LIMIT: "5" })).toContain("local");

  writeFileSync(dotenv, "\ufeffMCP_RATE_LIMIT=1", "utf16le");
  const server = launch(entry, []);
  expect(await server.exited).toBe(1);
  expect(server.stderr).toMatch(/\.env as UTF-8/);

  for (const text of ["auth:\nMCP_AUTH=token", "A='x\nMCP_AUTH=token\n# the users'"]) {
    writeFileSync(dotenv, text);
    const refused = launch(entry, []);
    expect(await refused.exited).toBe(1);
    expect(refused.stderr).toContain("the line of MCP_AUTH has become part of the value");
  }
});
