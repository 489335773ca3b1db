// Ways in which "once" used not to mean once: inside a tool, and between installs.
import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, it, vi } from "vitest";
import { scratch } from "../support/cli.js";
import { buildFixture, connect } from "./process.js";
import {
  defineHandle,
  KEY,
  memoryStore,
  NotWritten,
  replica,
  textOf,
  tool,
  ToolError,
  z,
} from "./support.js";

describe("a write that throws ToolError", () => {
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

it.each([
  ["write", true],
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
  [
    {
      price: new (class Money {
        #cents = 5;
        get cents() {
          return this.#cents;
        }
      })(),
    },
    "Internal error",
  ],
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

  it("keep apart by a variable that the source reads and src/config.ts does not declare", async () => {
    const HOME = scratch();
    const work = await append({ HOME, ACCOUNT: "work" });
    expect((await append({ HOME, ACCOUNT: "home" })).replayed).toBe(false);
    expect(await append({ HOME, ACCOUNT: "work" })).toEqual({ ...work, replayed: true });
  });

  it("forward one key for one call, even where the store forgets", async () => {
    const inMemory = { HOME: scratch(), MCP_STORE_URL: "memory:" };
    const { forwarded } = await append(inMemory);
    expect((await append(inMemory)).forwarded).toBe(forwarded);
    expect((await append(inMemory, 2)).forwarded).not.toBe(forwarded);
  });
});
