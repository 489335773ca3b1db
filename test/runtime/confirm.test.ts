import { describe, expect, it, vi } from "vitest";
import { eras, KEY, testClient, tool, z } from "./support.js";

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
    const { message } = await client.call("work", { id: 1 }).catch((error) => error);
    expect(message).toContain("did not confirm");
    expect(message.includes("got no answer")).toBe(action === "cancel");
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
});
