import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, it, vi } from "vitest";
import { StoreUnavailable } from "../../templates/typescript/project/src/runtime/store/store.js";
import {
  aborted,
  breakable,
  defineHandle,
  gate,
  KEY,
  memoryStore,
  never,
  OutcomeUnknown,
  replica,
  textOf,
  tool,
  z,
} from "./support.js";

const shapes = {
  input: z.object({
    a: z.int().optional(),
    b: z.int().optional(),
    at: z.number().default(Math.random),
  }),
  output: z.object({ n: z.int() }),
};
const env = { MCP_LEASE_SECONDS: "0.3" };

function counting(effect, before = async () => {}, more = {}) {
  const runs = [];
  const run = async (_input, ctx) => {
    const n = runs.push(ctx.idempotencyKey);
    await before(ctx, n);
    return { n };
  };
  return { runs, tools: [tool(effect, run, { ...shapes, ...more })] };
}

describe.each(["write", "rerunnable"])("a %s tool", (effect) => {
  it("replays although the arguments would no longer pass their check", async () => {
    const taken = new Set();
    const input = z.object({ name: z.string().refine((name) => !taken.has(name), "is taken") });
    const { call } = await replica({
      tools: [tool(effect, ({ name }) => taken.add(name).size, { input })],
    });
    await call({ name: "a", ...KEY });
    expect((await call({ name: "a", ...KEY }))._meta["idempotency/replay"]).toBeDefined();
    expect(textOf(await call({ name: "a", idempotency_key: "key-0002" }))).toContain("is taken");
  });

  it("does not invite a new key after a deployment switched longRunning", async () => {
    for (const longRunning of [true, false]) {
      const old = await replica(counting(effect, undefined, { longRunning }));
      const { runs, tools } = counting(effect, undefined, { longRunning: !longRunning });
      const { call } = await replica({ tools, store: old.store });
      await old.call(KEY);
      expect(textOf(await call(KEY))).toMatch(/Check before.*tool has changed/);
      expect(runs).toEqual([]);
    }
  });

  it("leaves room for tools that need no store, however often it is refused", async () => {
    const tools = [...counting(effect).tools, tool("read", () => "fine", { name: "plain" })];
    const { call, store } = await replica({
      tools,
      store: breakable(),
      env: { MCP_MAX_CALLS: "2" },
    });
    store.down = true;
    for (let tries = 0; tries < 5; tries++) await call(KEY);
    expect(textOf(await call({}, { name: "plain" }))).toBe("fine");
    store.down = false;
  });

  it("releases a claim that landed although it timed out", async () => {
    const inner = memoryStore();
    const commit = vi.fn(inner.commit).mockImplementationOnce(async (...args) => {
      await inner.commit(...args);
      throw new StoreUnavailable("timed out");
    });
    const { call } = await replica({ ...counting(effect), store: { ...inner, commit } });
    expect((await call(KEY)).isError).toBe(true);
    expect((await call(KEY)).structuredContent).toMatchObject({ n: 1 });
  });
});

describe("a write", () => {
  it("never runs again after it threw OutcomeUnknown, whose message is passed on", async () => {
    const error = new OutcomeUnknown("The API answered 502.");
    const { runs, tools } = counting("write", () => Promise.reject(error));
    const { call } = await replica({ tools });
    expect(textOf(await call(KEY))).toMatch(/outcome is unknown.*answered 502/);
    expect(textOf(await call(KEY))).toContain("outcome is unknown");
    expect(runs).toHaveLength(1);
  });

  it("never runs again after a bad result or an unknown handle", async () => {
    const note = defineHandle({ name: "note", schema: z.string(), idleSeconds: 9, createdBy: "x" });
    for (const [end, expected] of [
      [async () => ({ n: "one" }), "was carried out"],
      [(ctx) => note.get(ctx, "gone"), "Unknown or expired note"],
    ]) {
      const run = vi.fn((_input, ctx) => end(ctx));
      const { call } = await replica({ tools: [tool("write", run, shapes)] });
      expect(textOf(await call(KEY))).toContain(expected);
      expect(textOf(await call(KEY))).toContain(expected);
      expect(run).toHaveBeenCalledOnce();
    }
  });

  it("is not taken over when its lease lapses, and its late result is saved", async () => {
    const finish = gate();
    const { runs, tools } = counting("write", () => finish);
    const cutOff = await replica({ tools, env, store: breakable() });
    const other = await replica({ tools, env, store: cutOff.store.inner });
    const first = cutOff.call(KEY);
    await vi.waitUntil(() => runs.length);
    cutOff.store.down = true;
    expect(textOf(await other.call(KEY))).toContain("outcome is unknown");

    finish.open();
    expect(textOf(await first)).toContain("Retry this call unchanged");
    cutOff.store.down = false;
    await expect
      .poll(async () => (await other.call(KEY)).structuredContent)
      .toMatchObject({ n: 1 });
    expect(runs).toHaveLength(1);
  });

  it("is unknown after its deadline, although it heeded the signal", async () => {
    const heed = (ctx) => aborted(ctx.signal);
    const { call } = await replica(counting("write", heed, { timeoutSeconds: 0.05 }));
    expect(textOf(await call(KEY))).toMatch(/outcome is unknown.*deadline/);
    expect(textOf(await call(KEY))).toContain("outcome is unknown");
  });
});

describe("a rerunnable tool", () => {
  const add = (ctx) => ctx.store.update("total", (total = 0) => total + 1);
  const total = tool("read", async (_, ctx) => `${await ctx.store.get("total")}`, {
    name: "total",
  });

  it("loses nothing under contention, and queues instead of spinning", async () => {
    const { runs, tools } = counting("rerunnable", async (ctx) => {
      await Promise.all([add(ctx), add(ctx)]);
      await sleep(1);
    });
    const { call } = await replica({ tools: [...tools, total] });
    await Promise.all(
      Array.from({ length: 50 }, (_, index) => call({ idempotency_key: `key-number-${index}` })),
    );
    expect(textOf(await call({}, { name: "total" }))).toBe("100");
    expect(runs.length).toBeLessThan(200);
  });
});

it("runs a write once although the runtime refuses its cursor after it has acted", async () => {
  const { runs, tools } = counting("write", (ctx) => ctx.store.list({ cursor: "nonsense" }));
  const { call } = await replica({ tools });
  await call(KEY);
  expect(textOf(await call(KEY))).toMatch(/cursor is not valid[^]*Replay/);
  expect(runs).toHaveLength(1);
});

it("keeps nothing of a rerunnable that returns early because it was stopped", async () => {
  const leaving = new AbortController();
  const { tools } = counting("rerunnable", async (ctx, n) => {
    await ctx.store.set(`run-${n}`, true);
    if (n > 1) return expect(await ctx.store.get("run-1")).toBeUndefined();
    await Promise.allSettled([aborted(ctx.signal), leaving.abort()]);
  });
  const { call } = await replica({ tools });
  await call(KEY, { signal: leaving.signal });
  expect((await call(KEY)).structuredContent).toMatchObject({ n: 2 });
});

it("lets calls through past one that hangs on its second run", async () => {
  const runs = {};
  const run = async ({ name }, ctx) => {
    runs[name] = (runs[name] ?? 0) + 1;
    await ctx.store.update("count", (count = 0) => count + 1);
    if (name === "rival") return;
    if (runs[name] === 1) await send("rival", `rival-of-${name}`);
    else if (name === "stuck") await never();
  };
  const input = z.object({ name: z.string() });
  const { call } = await replica({
    tools: [tool("rerunnable", run, { input, timeoutSeconds: 20 })],
  });
  const send = (name, key) => call({ name, idempotency_key: `key-of-${key}` });
  void send("stuck", "stuck");
  await vi.waitUntil(() => runs.stuck === 2);
  expect(textOf(await send("later", "later"))).toBe("Done.");
});
