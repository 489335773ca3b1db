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
  ToolError,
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
  it("replays on another replica, in either era and with arguments in any order", async () => {
    const { runs, tools } = counting(effect);
    const one = await replica({ tools });
    const two = await replica({ tools, store: one.store });
    const first = await one.call({ a: 1, b: 2, ...KEY });
    const second = await two.call({ ...KEY, b: "2", a: 1 }, { era: "legacy" });

    expect(runs).toHaveLength(1);
    expect(second.structuredContent).toMatchObject(first.structuredContent);
    expect(first._meta["idempotency/replay"]).toBeUndefined();
    const { firstCalledAt } = second._meta["idempotency/replay"];
    expect(textOf(second)).toContain(
      `Replay of the call with this idempotency_key from ${firstCalledAt}`,
    );
  });

  it("refuses a key that is missing, too short, too long or used with other arguments", async () => {
    const { runs, tools } = counting(effect);
    const { call } = await replica({ tools });
    for (const idempotency_key of [undefined, "short", "x".repeat(256), 12345678]) {
      expect(textOf(await call({ idempotency_key }))).toContain("8 to 255 characters");
    }
    await call({ a: 1, ...KEY });
    expect(textOf(await call({ a: 2, ...KEY }))).toContain("already happened");
    expect(runs).toHaveLength(1);
  });

  it("keeps keys apart by user and tool, also in the forwarded key", async () => {
    const { runs, tools } = counting(effect);
    const { call } = await replica({ tools: [tools[0], { ...tools[0], name: "other" }] });
    await call(KEY);
    await call(KEY, { user: "bo" });
    await call(KEY, { name: "other" });
    expect(new Set(runs).size).toBe(3);
    expect(runs.join()).not.toContain(KEY.idempotency_key);
  });

  it("runs once for twenty concurrent calls, however long the lease has to be renewed", async () => {
    const { runs, tools } = counting(effect, () => sleep(1500));
    const { call } = await replica({ tools, env: { MCP_LEASE_SECONDS: "1" } });
    const results = await Promise.all(Array.from({ length: 20 }, () => call(KEY)));
    expect(results.map((result) => result.structuredContent)).toMatchObject(
      Array(20).fill({ n: 1 }),
    );
    expect(runs).toHaveLength(1);
  });

  it("runs afresh after a ToolError", async () => {
    const { tools } = counting(effect, async (_ctx, n) => {
      if (n === 1) throw new ToolError("Not yet.");
    });
    const { call } = await replica({ tools });
    expect(await call(KEY)).toMatchObject({ isError: true, content: [{ text: "Not yet." }] });
    expect((await call(KEY)).structuredContent).toMatchObject({ n: 2 });
  });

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

  it("does not run while the store is down, and says to retry", async () => {
    const { runs, tools } = counting(effect);
    const { call, store } = await replica({ tools, store: breakable() });
    store.down = true;
    const refused = await call(KEY);
    expect(refused._meta["retry/afterSeconds"]).toBe(1);
    expect(textOf(refused)).not.toContain("db.internal");
    expect(runs).toEqual([]);
    store.down = false;
    expect((await call(KEY)).structuredContent).toMatchObject({ n: 1 });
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
  it.each([
    [new Error("secret detail"), /outcome is unknown.*Internal error [\da-f-]{36}/],
    [new OutcomeUnknown("The API answered 502."), /outcome is unknown.*answered 502/],
  ])("never runs again after it threw %s", async (error, expected) => {
    const { runs, tools } = counting("write", () => Promise.reject(error));
    const { call } = await replica({ tools });
    const first = textOf(await call(KEY));
    expect(first).toMatch(expected);
    expect(first).not.toContain("secret");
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

  it.each(["modern", "legacy"])("goes on when its %s client disconnects", async (era) => {
    const finish = gate();
    let signal;
    const { tools } = counting("write", (ctx) => ((signal = ctx.signal), finish));
    const { call, post } = await replica({ tools });
    const client = new AbortController();
    const params = { name: "work", arguments: KEY, _meta: { progressToken: 1 } };
    void post("tools/call", params, { era, signal: client.signal });
    await vi.waitUntil(() => signal);
    client.abort();
    await sleep(20);
    expect(signal.aborted).toBe(false);
    finish.open();
    expect((await call(KEY)).structuredContent).toMatchObject({ n: 1 });
  });

  it.each([
    ["heeds", (ctx) => aborted(ctx.signal)],
    ["ignores", never],
  ])("is unknown after its deadline when it %s the signal", async (_, before) => {
    const { call } = await replica(counting("write", before, { timeoutSeconds: 0.05 }));
    expect(textOf(await call(KEY))).toMatch(/outcome is unknown.*deadline/);
    expect(textOf(await call(KEY))).toContain("outcome is unknown");
  });

  it("tells a second call to retry while the first still runs", async () => {
    const finish = gate();
    const { call } = await replica(counting("write", () => finish));
    const both = [call(KEY), call(KEY)];
    expect(textOf(await Promise.race(both))).toContain("still running. Retry with the same key");
    finish.open();
  });
});

describe("a rerunnable tool", () => {
  const add = (ctx) => ctx.store.update("total", (total = 0) => total + 1);
  const total = tool("read", async (_, ctx) => `${await ctx.store.get("total")}`, {
    name: "total",
  });

  it("leaves no write when it throws, and runs afresh", async () => {
    const { tools } = counting("rerunnable", async (ctx, n) => {
      await add(ctx);
      if (n === 1) throw new Error("crash");
    });
    const { call } = await replica({ tools: [...tools, total] });
    await call(KEY);
    expect(textOf(await call({}, { name: "total" }))).toBe("undefined");
    await call(KEY);
    expect(textOf(await call({}, { name: "total" }))).toBe("1");
  });

  it("commits once when a lapsed attempt wakes after its takeover", async () => {
    const wake = gate();
    const { runs, tools } = counting("rerunnable", async (ctx, n) => {
      await ctx.store.set(`attempt ${n}`, true);
      if (n === 1) await wake;
    });
    const keys = tool(
      "read",
      async (_, ctx) => (await ctx.store.list()).entries.map(({ key }) => key),
      { name: "keys" },
    );
    const frozen = await replica({ tools, env, store: breakable() });
    const other = await replica({ tools: [...tools, keys], env, store: frozen.store.inner });
    const first = frozen.call(KEY);
    await vi.waitUntil(() => runs.length);
    frozen.store.down = true;
    expect((await other.call(KEY)).structuredContent).toMatchObject({ n: 2 });

    frozen.store.down = false;
    wake.open();
    expect(textOf(await first)).toContain("took this call over");
    expect(textOf(await other.call({}, { name: "keys" }))).toBe('["attempt 2"]');
    expect((await frozen.call(KEY)).structuredContent).toMatchObject({ n: 2 });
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
