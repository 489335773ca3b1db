// A legacy client's cancels and answers are requests of their own, which any replica may get.
import { afterEach, describe, expect, it, vi } from "vitest";
import { gate, memoryStore, replica, textOf, tool } from "./support.js";
import { StoreUnavailable } from "../../templates/typescript/project/src/runtime/store/store.js";
import { cancelOf, message, messagesOf } from "./wire.js";

const session = { era: "legacy", headers: { "mcp-session-id": "forms.a" } };

afterEach(() => void vi.useRealTimers());

describe("a tool that first looks at its signal after a slow step", () => {
  async function abortedAfter(cancel) {
    vi.useFakeTimers({ toFake: ["setInterval", "clearInterval"] });
    const [begun, slowStep] = [gate(), gate()];
    let wasAborted;
    const run = async (_, ctx) => {
      begun.open();
      await slowStep;
      wasAborted = ctx.signal.aborted;
    };
    const tools = [tool("read", run)];
    const one = await replica({ tools });
    const two = await replica({ tools, store: one.store });
    const timersWhenIdle = vi.getTimerCount();
    const response = one.post("tools/call", { name: "work" }, session);
    await begun;
    const { via = "one", ...options } = cancel;
    await { one, two }[via].post("", {}, { ...session, body: cancelOf(1), ...options });
    await vi.advanceTimersByTimeAsync(600);
    slowStep.open();
    await messagesOf(await response);
    expect(vi.getTimerCount()).toBe(timersWhenIdle);
    return wasAborted;
  }

  describe.each(["one", "two"])("and a cancel sent to replica %s", (via) => {
    it("sees it", async () => expect(await abortedAfter({ via })).toBe(true));

    it.each([
      ["user", { user: "bo" }],
      ["session", { headers: { "mcp-session-id": "forms.b" } }],
      ["request", { body: cancelOf("1") }],
    ])("does not see that of another %s", async (_, other) => {
      expect(await abortedAfter({ via, ...other })).toBe(false);
    });
  });
});

it("a question takes no answer from another user", async () => {
  const run = vi.fn(() => "ran");
  const tools = [tool("read", run, { confirm: () => "Sure?" })];
  const one = await replica({ tools });
  const two = await replica({ tools, store: one.store });
  const response = await one.post("tools/call", { name: "work" }, session);
  const [seen, whole] = [response.clone().body.getReader(), messagesOf(response)];
  const { id } = JSON.parse(/data: (.+)/.exec(Buffer.from((await seen.read()).value))[1]);
  const answer = (user, result) =>
    two.post("", {}, { ...session, user, body: JSON.stringify({ jsonrpc: "2.0", id, result }) });
  await answer("bo", { action: "accept", content: { confirm: true } });
  await answer("ann", { action: "decline" });
  expect(textOf((await whole).at(-1).result)).toMatch(/did not confirm/);
  expect(run).not.toHaveBeenCalled();
});

describe("a cancel that waits for the store for longer than a heartbeat", () => {
  async function stalled(body, outcome) {
    vi.useFakeTimers({ toFake: ["setInterval", "clearInterval"] });
    const [reached, stall] = [gate(), gate()];
    const store = memoryStore();
    const { post } = await replica({ store });
    vi.spyOn(store, "commit").mockImplementation(() => (reached.open(), stall.then(outcome)));
    const response = post("", {}, { ...session, body });
    await reached;
    await vi.advanceTimersByTimeAsync(2500);
    stall.open();
    return response;
  }
  const fails = () => Promise.reject(new StoreUnavailable("down"));

  it("gets 202", async () => expect((await stalled(cancelOf(1), () => true)).status).toBe(202));

  it("gets 503 if the store fails", async () => {
    expect((await stalled(cancelOf(1), fails)).status).toBe(503);
  });

  it("gets 503 in a batch too, and no stream that never ends", async () => {
    const ping = JSON.stringify(message("ping", {}, { era: "legacy", id: 2 }));
    expect((await stalled(`[${cancelOf(1)},${ping}]`, fails)).status).toBe(503);
  });
});
