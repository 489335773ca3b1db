import fc from "fast-check";
import { afterEach, describe, expect, it, vi } from "vitest";
import { defineHandle, KEY, replica, textOf, tool, z } from "./support.js";

afterEach(() => vi.useRealTimers());

/** Runs steps as the bodies of a tool on one server. */
async function server(effect = "idempotent") {
  let step;
  let value;
  let calls = 0;
  const run = async (_, ctx) => void (value = await step(ctx));
  const { call } = await replica({ tools: [tool(effect, run)], env: { MCP_RATE_LIMIT: "0" } });
  return async (next, user = "ann") => {
    step = next;
    const key = { idempotency_key: `${KEY.idempotency_key}-${calls++}` };
    const result = await call(effect === "idempotent" ? {} : key, { user });
    return result.isError ? textOf(result) : value;
  };
}

describe.each(["idempotent", "rerunnable"])("ctx.store in a %s tool", (effect) => {
  it("behaves as a sorted map, whatever its keys and values hold", async () => {
    const key = fc.string({
      unit: fc.constantFrom("a", " ", "~", "\0", "é", "\ud83d", "%", "}"),
      maxLength: 3,
    });
    const steps = fc.array(
      fc.tuple(key, fc.option(fc.jsonValue({ maxDepth: 2 }), { nil: undefined })),
    );
    const property = fc.asyncProperty(steps, steps, key, async (earlier, later, prefix) => {
      const run = await server(effect);
      const model = new Map();
      const apply = async (ctx, list) => {
        for (const [name, value] of list) {
          if (value === undefined) model.delete(name);
          else model.set(name, JSON.parse(JSON.stringify(value)));
          await (value === undefined ? ctx.store.delete(name) : ctx.store.set(name, value));
        }
      };
      await run((ctx) => apply(ctx, earlier));
      const listed = await run(async (ctx) => {
        await apply(ctx, later);
        const all = [];
        let cursor;
        do {
          const page = await ctx.store.list({ prefix, cursor, limit: 2 });
          all.push(...page.entries);
          cursor = page.cursor;
        } while (cursor);
        return all;
      });
      const names = [...model.keys()].filter((name) => name.startsWith(prefix)).sort();
      expect(listed).toEqual(names.map((name) => ({ key: name, value: model.get(name) })));
      expect(await run((ctx) => ctx.store.list(), "bo")).toEqual({ entries: [] });
    });
    await fc.assert(property, { seed: 1, numRuns: 60 });
  });

  it("keeps a record when update returns nothing, and explains a bad cursor", async () => {
    const run = await server(effect);
    await run((ctx) => ctx.store.set("a", 1));
    expect(await run((ctx) => ctx.store.update("a", () => {}))).toContain("Internal error");
    expect(await run((ctx) => ctx.store.get("a"))).toBe(1);
    expect(await run((ctx) => ctx.store.list({ cursor: "nonsense" }))).toContain(
      "cursor is not valid",
    );
  });
});

describe("a handle", () => {
  const draft = defineHandle({
    name: "draft",
    schema: z.array(z.int()),
    idleSeconds: 7200,
    createdBy: "work",
  });
  const unknown = "Unknown or expired draft. Make a new one with work.";

  it("gives one error when unknown, malformed, someone else's, taken or expired", async () => {
    vi.useFakeTimers({ toFake: ["Date"] });
    const run = await server();
    const [id, taken] = await run((ctx) =>
      Promise.all([draft.create(ctx, [1]), draft.create(ctx, [2])]),
    );
    expect(id).toMatch(/^[\da-f]{36}$/);
    expect(await run((ctx) => draft.take(ctx, taken))).toEqual([2]);
    for (const other of [taken, "0".repeat(36), "\0é", ""]) {
      expect(await run((ctx) => draft.get(ctx, other))).toBe(unknown);
    }
    expect(await run((ctx) => draft.get(ctx, id), "bo")).toBe(unknown);

    for (let use = 0; use < 3; use++) {
      vi.advanceTimersByTime(7_000_000);
      expect(await run((ctx) => draft.get(ctx, id))).toEqual([1]);
    }
    vi.advanceTimersByTime(7_300_000);
    expect(await run((ctx) => draft.get(ctx, id))).toBe(unknown);
  });

  it("loses no concurrent update, and is taken once", async () => {
    const run = await server();
    const many = (step) =>
      Promise.allSettled(Array.from({ length: 30 }, (_, index) => step(index)));
    const taken = await run(async (ctx) => {
      const id = await draft.create(ctx, []);
      await many((index) => draft.update(ctx, id, (list) => [...list, index]));
      return (await many(() => draft.take(ctx, id))).flatMap(({ value }) => (value ? [value] : []));
    });
    expect(taken.map((list) => list.length)).toEqual([30]);
  });

  it("can be read inside its own update, also when that read refreshes it", async () => {
    vi.useFakeTimers({ toFake: ["Date"] });
    const run = await server("rerunnable");
    const id = await run((ctx) => draft.create(ctx, [1]));
    vi.advanceTimersByTime(3_600_000);
    await run((ctx) => draft.update(ctx, id, async () => [...(await draft.get(ctx, id)), 2]));
    expect(await run((ctx) => draft.get(ctx, id))).toEqual([1, 2]);
  });

  it("keeps a default that was filled in, and refuses a schema that JSON cannot hold", async () => {
    const define = (name, schema) =>
      defineHandle({ name, schema, idleSeconds: 60, createdBy: "x" });
    const ticket = define("ticket", z.object({ n: z.number().default(Math.random) }));
    const run = await server();
    const id = await run((ctx) => ticket.create(ctx, {}));
    expect(await run((ctx) => ticket.get(ctx, id))).toEqual(
      await run((ctx) => ticket.get(ctx, id)),
    );
    for (const schema of [z.date(), z.int().transform((n) => n * 100)]) {
      expect(() => define("odd", schema)).toThrow('Handle "odd" must hold plain JSON');
    }
  });

  it("states its lifetime in the description of the tool that creates it", async () => {
    const { rpc } = await replica({ tools: [tool("idempotent", () => {})] });
    const [listed] = (await rpc("tools/list")).result.tools;
    expect(listed.description).toBe("Does the work. The draft expires after 2 hours without use.");
  });
});

describe.each(["idempotent", "rerunnable"])("large records in a %s tool", (effect) => {
  it("are refused as one page, and can be paged or searched", async () => {
    const run = await server(effect);
    for (const key of "abcdef") await run((ctx) => ctx.store.set(key, key.repeat(4_000_000)));
    const keys = (options) =>
      run(async (ctx) => {
        const { entries, cursor } = await ctx.store.list(options);
        return { keys: entries.map(({ key }) => key).join(""), cursor };
      });

    expect(await keys({})).toContain("only 4 of these records fit");
    const first = await keys({ limit: 4 });
    expect(first.keys).toBe("abcd");
    expect(await keys({ cursor: first.cursor })).toEqual({ keys: "ef" });
    expect(await keys({ where: (value) => value[0] === "f" })).toEqual({ keys: "f" });
  });
});

it("a rerunnable call runs again if a listed record changes whose value it did not keep", async () => {
  const run = await server("rerunnable");
  for (const key of "abc") await run((ctx) => ctx.store.set(key, key.repeat(4_000_000)));
  let runs = 0;
  const seen = [];
  async function step(ctx) {
    if (++runs === 2) return ctx.store.set("c", "new");
    seen.push((await ctx.store.list({ where: (value) => value === "new" })).entries.length);
    if (runs === 1) await run(step);
  }
  await run(step);
  expect(seen).toEqual([0, 1]);
});
