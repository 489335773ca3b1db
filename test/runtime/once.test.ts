// Ways in which "once" used not to mean once: inside a tool, and between installs.
import { appendFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, it, vi } from "vitest";
import { scratch } from "../support/cli.js";
import { buildFixture, connect } from "./process.js";
import {
  defineHandle,
  gate,
  KEY,
  memoryStore,
  NotWritten,
  replica,
  textOf,
  tool,
  ToolError,
  z,
} from "./support.js";

const keyed = (n) => ({ idempotency_key: `key-000${n}` });

describe("a write that throws ToolError", () => {
  it("gives a final answer once it has changed the store", async () => {
    let balance;
    async function run(_, ctx) {
      balance = await ctx.store.update("balance", (left = 100) => left - 10);
      throw new ToolError("The card was declined.");
    }
    const { call } = await replica({ tools: [tool("write", run)] });
    const texts = [textOf(await call(KEY)), textOf(await call(KEY)), textOf(await call(KEY))];
    expect(balance).toBe(90);
    expect(texts[0]).toBe(
      "The card was declined. The call had already changed stored data, and that change stands.",
    );
    expect(texts[2]).toMatch(/declined[^]*Replay/);
  });

  it("runs afresh if it only read, even if that prolonged a handle", async () => {
    const note = defineHandle({
      name: "note",
      schema: z.string(),
      idleSeconds: 3600,
      createdBy: "make",
    });
    const run = vi.fn(async ({ id }, ctx) => {
      await ctx.store.update("n", () =>
        note.get(ctx, id).then(() => Promise.reject(new ToolError("No."))),
      );
    });
    const make = tool("idempotent", (_, ctx) => note.create(ctx, ""), { name: "make" });
    const { call } = await replica({
      tools: [make, tool("write", run, { input: z.object({ id: note.id }) })],
    });
    const id = textOf(await call({}, { name: "make" }));
    vi.useFakeTimers({ toFake: ["Date"], now: Date.now() + 600_000 });
    await call({ id, ...KEY });
    await call({ id, ...KEY }).finally(() => vi.useRealTimers());
    expect(run).toHaveBeenCalledTimes(2);
  });
});

it.each([false, true])(
  "no key keeps the answer of a tool that is not written (long-running: %s)",
  async (longRunning) => {
    const before = await replica({
      tools: [
        tool("write", () => Promise.reject(new NotWritten("src/tools/work.ts")), { longRunning }),
      ],
    });
    expect(await before.call(KEY)).toMatchObject({
      isError: true,
      content: [{ text: expect.stringContaining("src/tools/work.ts") }],
    });
    const after = await replica({
      tools: [tool("write", () => "sent", { longRunning })],
      store: before.store,
    });
    expect(textOf(await after.call(KEY))).toContain("sent");
  },
);

describe("a rerunnable tool", () => {
  it("books one seat when three calls list at once", async () => {
    const allListed = gate();
    let listed = 0;
    async function book(_, ctx) {
      const { entries } = await ctx.store.list({ prefix: "seat/" });
      if (++listed === 3) allListed.open();
      await allListed;
      if (entries.length > 0) throw new ToolError("You have a seat.");
      await ctx.store.set(`seat/${ctx.idempotencyKey}`, true);
      return "booked";
    }
    const { call } = await replica({ tools: [tool("rerunnable", book)] });
    const answers = await Promise.all([1, 2, 3].map((n) => call(keyed(n))));
    expect(answers.map(textOf).sort()).toEqual(["You have a seat.", "You have a seat.", "booked"]);
  });

  it.each([ToolError, TypeError])(
    "throws no %o that rests on two different moments",
    async (Failure) => {
      let between;
      async function audit(_, ctx) {
        const a = (await ctx.store.get("a")) ?? 0;
        await between?.();
        const b = (await ctx.store.get("b")) ?? 0;
        if (a !== b) throw new Failure("The books do not balance.");
        return `both ${a}`;
      }
      const move = tool(
        "rerunnable",
        (_, ctx) => Promise.all(["a", "b"].map((key) => ctx.store.set(key, 1))),
        { name: "move" },
      );
      const { call } = await replica({ tools: [move, tool("rerunnable", audit)] });
      between = vi.fn().mockImplementationOnce(() => call(KEY, { name: "move" }));
      expect(textOf(await call(KEY))).toBe("both 1");
    },
  );
});

it.each([
  ["write", false],
  ["write", true],
  ["rerunnable", false],
  ["idempotent", false],
])(
  "a %s tool whose result is too large says that it happened (long-running: %s)",
  async (effect, longRunning) => {
    const run = vi.fn(() => "x".repeat(40_001));
    const { call } = await replica({ tools: [tool(effect, run, { longRunning })] });
    for (const args of effect === "idempotent" ? [{}] : [KEY, KEY]) {
      const text = textOf(await call(args));
      expect(text).toContain("The operation was carried out");
      expect(text).not.toMatch(/ask for less/i);
    }
    expect(run).toHaveBeenCalledOnce();
  },
);

it.each([
  [{ tags: new Set(["a"]) }, "Internal error"],
  [new Map(), "Internal error"],
  [[NaN], "Internal error"],
  ["x".repeat(5_000_001), "MCP_MAX_RECORD_CHARS"],
  [["x".repeat(5_000_000)], "MCP_MAX_RECORD_CHARS"],
])("a value that the store cannot hold whole is not stored (%#)", async (value, expected) => {
  const store = { ...memoryStore(), commit: vi.fn() };
  const { call } = await replica({
    tools: [tool("idempotent", (_, ctx) => ctx.store.set("k", value))],
    store,
  });
  expect(textOf(await call())).toContain(expected);
  expect(store.commit).not.toHaveBeenCalled();
});

it("a full store does not invite a retry, and is not ready", async () => {
  const { call, fetch } = await replica({
    tools: [tool("write", () => "ran")],
    store: memoryStore(100),
  });
  const result = await call(KEY);
  expect(textOf(result)).toContain("store is full");
  expect(result._meta["retry/afterSeconds"]).toBeUndefined();
  expect((await fetch("/readyz")).status).toBe(503);
});

it("a configured server still replays what an unconfigured version 0.1 stored", async () => {
  const run = vi.fn(() => "ran");
  const tools = [tool("write", run)];
  const env = { MCP_AUTH: "none" };
  const old = await replica({ tools, env });
  await old.call(KEY);
  const upgraded = await replica({
    tools,
    env,
    store: old.store,
    identity: { configuration: "a" },
  });
  expect(textOf(await upgraded.call(KEY))).toContain("Replay");
  expect(run).toHaveBeenCalledOnce();
});

describe("local servers from one package", () => {
  let entry;
  beforeAll(async () => {
    entry = await buildFixture((root) => {
      writeFileSync(
        join(root, "src/config.ts"),
        'import { z } from "zod";\nexport const settings = z.object({ NOTES_DIR: z.string().optional() });',
      );
      appendFileSync(
        join(root, "src/tools/fixtures.ts"),
        `export const append = defineTool({ name: "append", description, effect: "write", input: z.object({ n: z.int() }),
          run: (_, ctx) => (process.env.ACCOUNT, ctx.idempotencyKey) });`,
      );
    });
  });
  async function append(env, n = 1) {
    const { client } = await connect(entry, "stdio", "modern", env);
    const result = await client.callTool({ name: "append", arguments: { n, ...KEY } });
    await client.close();
    return { forwarded: result.content[0].text, replayed: textOf(result).includes("Replay") };
  }

  it("replay across a restart, but never one another when their settings differ", async () => {
    const HOME = scratch();
    const configurations = [
      {},
      { NOTES_DIR: "a" },
      { NOTES_DIR: "b" },
      { NOTES_DIR: "b", ACCOUNT: "work" },
    ];
    const forwarded = new Set();
    for (const settings of configurations) {
      const first = await append({ HOME, ...settings });
      expect(first.replayed).toBe(false);
      const noise = { SHLVL: "2", LOG_LEVEL: "debug" };
      expect(await append({ HOME, ...settings, ...noise })).toEqual({ ...first, replayed: true });
      forwarded.add(first.forwarded);
    }
    expect(forwarded.size).toBe(configurations.length);
  });

  it("forward different keys from different installs", async () => {
    expect((await append({})).forwarded).not.toBe((await append({})).forwarded);
    const inMemory = { HOME: scratch(), MCP_STORE_URL: "memory:" };
    const { forwarded } = await append(inMemory);
    expect((await append(inMemory)).forwarded).toBe(forwarded);
    expect((await append(inMemory, 2)).forwarded).not.toBe(forwarded);
  });
});
