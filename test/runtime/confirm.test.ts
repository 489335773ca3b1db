import { describe, expect, it, vi } from "vitest";
import { eras, KEY, replica, testClient, textOf, tool, z } from "./support.js";
import { FORMS } from "./wire.js";

const confirming = { input: z.object({ id: z.int() }), confirm: ({ id }) => `Delete ${id}?` };
const yes = { confirm: { action: "accept", content: { confirm: true } } };

describe.each(eras)("confirmation (%s)", (era) => {
  it.each([false, true])(
    "asks once, and replays without asking (long-running: %s)",
    async (longRunning) => {
      const run = vi.fn(() => "deleted");
      const answer = vi.fn(() => yes.confirm);
      const client = await testClient({
        era,
        answer,
        tools: [tool("write", run, { ...confirming, longRunning })],
      });
      await client.call("work", { id: 1, ...KEY });
      await client.call("work", { id: 1, ...KEY });
      expect(answer.mock.calls).toMatchObject([[{ message: "Delete 1?" }]]);
      expect(run).toHaveBeenCalledOnce();
    },
  );

  it.each(["decline", "cancel"])("runs nothing after %s", async (action) => {
    const run = vi.fn();
    const client = await testClient({
      era,
      answer: () => ({ action }),
      tools: [tool("idempotent", run, confirming)],
    });
    await expect(client.call("work", { id: 1 })).rejects.toThrow("did not confirm");
    expect(run).not.toHaveBeenCalled();
    expect((await client.listTools()).tools[0].annotations.destructiveHint).toBe(true);
  });

  it("takes a test's bare accept for a yes, unless it says no", async () => {
    const ask = async (content) => {
      const answer = vi.fn(() => ({ action: "accept", content }));
      const client = await testClient({
        era,
        answer,
        tools: [tool("idempotent", () => "ran", confirming)],
      });
      const outcome = await client.call("work", { id: 1 }).catch(({ message }) => message);
      expect(answer.mock.calls[0][0].requestedSchema).toMatchObject({ required: ["confirm"] });
      return outcome;
    };
    expect([await ask({}), await ask(undefined)]).toEqual(["ran", "ran"]);
    expect(await ask({ confirm: false })).toContain("did not confirm");
  });

  it("skips the question when confirm, which may use ctx, returns nothing", async () => {
    const confirm = async ({ id }, ctx) => (id > 1 ? `Sure, ${ctx.user}?` : undefined);
    const tools = [tool("idempotent", () => "ran", { ...confirming, confirm })];
    expect(await (await testClient({ era, tools })).call("work", { id: 1 })).toBe("ran");
    const answer = vi.fn(() => yes.confirm);
    await (await testClient({ era, tools, answer })).call("work", { id: 2 });
    expect(answer.mock.calls).toMatchObject([[{ message: "Sure, local?" }]]);
  });

  it("refuses a client that cannot ask, unless the author opted to go ahead", async () => {
    const optional = { ...confirming, name: "optional", confirmOptional: true };
    const { call, rpc } = await replica({
      tools: [confirming, optional].map((more) => tool("idempotent", () => "ran", more)),
    });
    const { result, error } = await rpc(
      "tools/call",
      { name: "work", arguments: { id: 1 } },
      { era },
    );
    expect(error?.code).toBe(era === "modern" ? -32021 : undefined);
    expect(error?.message ?? textOf(result)).toContain("has not offered a way to ask");
    expect(textOf(await call({ id: 1 }, { era, name: "optional" }))).toBe("ran");
  });
});

it("binds an answer to user, tool and arguments, on any replica, and counts it once", async () => {
  const run = vi.fn(() => "deleted");
  const tools = ["work", "other"].map((name) => tool("idempotent", run, { ...confirming, name }));
  const one = await replica({ tools });
  const two = await replica({ tools, store: one.store });
  const { requestState } = await one.call({ id: 1 }, { capabilities: FORMS });
  const answered = (args, options) =>
    two.call(args, {
      capabilities: FORMS,
      params: { requestState, inputResponses: yes },
      ...options,
    });

  for (const asked of [
    await answered({ id: 1 }, { params: { inputResponses: yes } }),
    await answered({ id: 2 }),
    await answered({ id: 1 }, { user: "bo" }),
    await answered({ id: 1 }, { name: "other" }),
  ]) {
    expect(asked.resultType).toBe("input_required");
  }
  expect(run).not.toHaveBeenCalled();
  const twice = await Promise.all([answered({ id: 1 }), answered({ id: 1 })]);
  expect(twice.map(({ resultType }) => resultType).sort()).toEqual(["complete", "input_required"]);
  expect(run).toHaveBeenCalledOnce();
});

it.each([{}, undefined, { confirm: false }, { confirm: "true" }, { confirm: 1 }])(
  "runs nothing for a client that accepts with %j",
  async (content) => {
    const run = vi.fn();
    const { call } = await replica({ tools: [tool("idempotent", run, confirming)] });
    const { requestState } = await call({ id: 1 }, { capabilities: FORMS });
    const params = { requestState, inputResponses: { confirm: { action: "accept", content } } };
    expect(textOf(await call({ id: 1 }, { capabilities: FORMS, params }))).toContain(
      "did not confirm",
    );
    expect(run).not.toHaveBeenCalled();
  },
);
