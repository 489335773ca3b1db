import { describe, expect, it, vi } from "vitest";
import { randomUUID } from "node:crypto";
import { getEventListeners } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import {
  aborted,
  breakable,
  gate,
  KEY,
  never,
  replica,
  testClient,
  textOf,
  tool,
  z,
} from "./support.js";
import { cancelOf, FORMS, TASKS } from "./wire.js";

const long = { longRunning: true, output: z.object({ n: z.int() }) };
const capabilities = { ...TASKS, ...FORMS };
const patiently = { timeout: 15_000 };

/** A replica with a client that takes tasks. */
async function tasks(options) {
  const server = await replica(options);
  const send = (method, params, more) => server.rpc(method, params, { capabilities, ...more });
  const get = async (taskId) => (await send("tasks/get", { taskId })).result;
  return {
    ...server,
    send,
    get,
    start: (args = KEY, more) => server.call(args, { capabilities, ...more }),
    reach: (taskId, status) =>
      vi.waitUntil(async () => {
        const task = await get(taskId);
        return task.status === status && task;
      }, patiently),
  };
}

describe("a client with Tasks", () => {
  it("finds its own task unknown with a token that lacks the tool's scope", async () => {
    const tools = [tool("read", never, { ...long, scopes: ["admin"] })];
    const admin = await tasks({ tools, env: { MCP_TOKEN_SCOPES: "ann=admin" } });
    const { taskId } = await admin.start({});
    const { send } = await tasks({ tools, store: admin.store });
    for (const method of ["tasks/get", "tasks/cancel"]) {
      expect((await send(method, { taskId })).error.code).toBe(-32602);
    }
    expect((await admin.get(taskId)).status).toBe("working");
  });

  it("keeps its scopes once its tool has been renamed", async () => {
    const env = { MCP_TOKEN_SCOPES: "ann=admin" };
    const before = await tasks({
      tools: [tool("read", never, { ...long, scopes: ["admin"] })],
      env,
    });
    const { taskId } = await before.start({});
    const after = {
      tools: [tool("read", never, { ...long, name: "renamed" })],
      store: before.store,
    };
    expect((await (await tasks(after)).send("tasks/get", { taskId })).error.code).toBe(-32602);
    expect((await (await tasks({ ...after, env })).get(taskId)).status).toBe("working");
  });

  it("leaves half of the process's calls free", async () => {
    const { start, call } = await tasks({
      tools: [tool("read", never, long)],
      env: { MCP_MAX_CALLS: "2" },
    });
    const { taskId: job_id } = await start({});
    expect(textOf(await start({}))).toContain("too many tasks");
    expect((await call({ job_id }, { name: "cancel_job" })).structuredContent.status).toBe(
      "cancelled",
    );
  });

  it("cancels: a rerunnable commits nothing, a write reports what became of it", async () => {
    const late = async (_, ctx) => {
      await ctx.store.set(ctx.idempotencyKey, 1);
      await aborted(ctx.signal).catch(() => {});
      return { n: (await ctx.store.list()).entries.length };
    };
    const { start, send, reach } = await tasks({
      tools: [
        tool("rerunnable", late, long),
        tool("write", late, { ...long, name: "finishes" }),
        tool("write", (_, ctx) => aborted(ctx.signal), { ...long, name: "stops" }),
      ],
    });
    async function cancelled(name, status) {
      const { taskId } = await start(KEY, { name });
      await send("tasks/cancel", { taskId });
      return reach(taskId, status);
    }
    await cancelled("work", "cancelled");
    expect((await cancelled("finishes", "completed")).result.structuredContent.result).toEqual({
      n: 1,
    });
    expect(textOf((await cancelled("stops", "completed")).result)).toContain("outcome is unknown");
  });

  it("answers a question, is asked again after a bad answer, and may decline", async () => {
    async function run(_, ctx) {
      const listeners = () => getEventListeners(ctx.signal, "abort").length;
      const before = listeners();
      const answer = await ctx.ask("How many?", z.object({ n: z.int() }));
      expect(listeners()).toBe(before);
      return answer ?? { n: -1 };
    }
    const { start, send, reach } = await tasks({ tools: [tool("read", run, long)] });
    async function answer(taskId, response) {
      const { inputRequests } = await reach(taskId, "input_required");
      const [[key, request]] = Object.entries(inputRequests);
      expect(request.params).toMatchObject({
        message: expect.stringMatching(/^How many\?/),
        requestedSchema: { required: ["n"] },
      });
      await send("tasks/update", { taskId, inputResponses: { [key]: response } });
    }
    const outcome = async (taskId) => (await reach(taskId, "completed")).result;

    const first = (await start({})).taskId;
    await answer(first, { action: "accept", content: { n: "many" } });
    await answer(first, { action: "accept", content: { n: 3 } });
    expect((await outcome(first)).structuredContent.result).toEqual({ n: 3 });
    const second = (await start({})).taskId;
    await answer(second, { action: "decline" });
    expect((await outcome(second)).structuredContent.result).toEqual({ n: -1 });
    const mute = (await start({}, { capabilities: TASKS })).taskId;
    expect(textOf(await outcome(mute))).toContain("has not offered a way to ask");
  });

  it("gets its task only once the user has confirmed", async () => {
    const tools = [tool("write", () => ({ n: 1 }), { ...long, confirm: () => "Sure?" })];
    const { start, reach } = await tasks({ tools });
    const asked = await start();
    expect([asked.resultType, asked.taskId]).toEqual(["input_required", undefined]);
    const inputResponses = { confirm: { action: "accept", content: { confirm: true } } };
    const params = { requestState: asked.requestState, inputResponses };
    const { result } = await reach((await start(KEY, { params })).taskId, "completed");
    expect(result.structuredContent.result).toEqual({ n: 1 });
  });

  it("is refused above the cap, per user, until a task ends", async () => {
    const tools = [tool("rerunnable", (_, ctx) => aborted(ctx.signal), long)];
    const { start, send } = await tasks({ tools, env: { MCP_MAX_TASKS: "2" } });
    const started = await Promise.all(
      [1, 2, 3].map(() => start({ idempotency_key: randomUUID() })),
    );
    expect(started.filter(({ taskId }) => taskId)).toHaveLength(2);
    expect(textOf(await start())).toContain("already have 2 tasks running");
    expect((await start(KEY, { user: "bo" })).resultType).toBe("task");
    await send("tasks/cancel", { taskId: started.find(({ taskId }) => taskId).taskId });
    expect((await start()).resultType).toBe("task");
  });
});

describe("after its process dies", () => {
  const env = { MCP_LEASE_SECONDS: "0.3" };

  it("a read task runs again where it is polled, three times in all", async () => {
    const run = vi.fn(never);
    const options = { tools: [tool("read", run, long)], env };
    let server = await tasks({ ...options, store: breakable() });
    const { taskId } = await server.start({});
    for (const attempts of [2, 3, 3]) {
      server.store.down = true;
      server = await tasks({ ...options, store: breakable(server.store.inner) });
      await expect
        .poll(async () => (await server.get(taskId), run.mock.calls.length), patiently)
        .toBe(attempts);
    }
    expect((await server.reach(taskId, "failed")).error.message).toContain("interrupted 3 times");
    expect(run).toHaveBeenCalledTimes(3);
  });

  it("a write task ends as outcome unknown, and a late result replaces that", async () => {
    const finish = gate();
    const run = vi.fn(() => finish);
    const options = { tools: [tool("write", run, long)], env };
    const frozen = await tasks({ ...options, store: breakable() });
    const other = await tasks({ ...options, store: frozen.store.inner });
    const { taskId } = await frozen.start();
    frozen.store.down = true;
    expect(textOf((await other.reach(taskId, "completed")).result)).toContain("outcome is unknown");
    frozen.store.down = false;
    finish.open({ n: 1 });
    await expect
      .poll(async () => (await other.get(taskId)).result.structuredContent?.result)
      .toEqual({ n: 1 });
    expect(run).toHaveBeenCalledOnce();
  });

  it("a write task that outlived an outage of the store is still working", async () => {
    const tools = [tool("write", (_, ctx) => aborted(ctx.signal), long)];
    const { start, get, store } = await tasks({ tools, env, store: breakable() });
    const { taskId } = await start();
    store.down = true;
    await sleep(400);
    store.down = false;
    expect((await get(taskId)).status).toBe("working");
  });

  it("a task waits for a replica that has its tool, and whose check of it works", async () => {
    let failing = false;
    const input = z
      .object({})
      .refine(async () => (failing ? Promise.reject(new Error("blip")) : true));
    const run = vi.fn(() => ({ n: 2 })).mockImplementationOnce((_, ctx) => aborted(ctx.signal));
    const tools = [tool("read", run, { ...long, input })];
    const first = await tasks({ tools });
    const { taskId } = await first.start({});
    await first.engine.inFlight.drain(0);

    const { store } = first;
    const older = await tasks({ tools: [tool("read", never, { ...long, name: "other" })], store });
    expect((await older.get(taskId)).status).toBe("working");
    const newer = await tasks({ tools, store });
    failing = true;
    expect((await newer.get(taskId)).status).toBe("working");
    failing = false;
    expect((await newer.reach(taskId, "completed")).result.structuredContent.result).toEqual({
      n: 2,
    });
  });

  it("a task whose tool never comes back fails after a quarter of an hour", async () => {
    const first = await tasks({ tools: [tool("read", (_, ctx) => aborted(ctx.signal), long)] });
    const { taskId } = await first.start({});
    await first.engine.inFlight.drain(0);
    const { get } = await tasks({
      tools: [tool("read", never, { ...long, name: "other" })],
      store: first.store,
    });
    await get(taskId);
    vi.useFakeTimers({ toFake: ["Date"], now: Date.now() + 16 * 60_000 });
    const task = await get(taskId).finally(() => vi.useRealTimers());
    expect(task.error.message).toContain("its tool has changed");
  });

  it("a task stopped by shutdown goes on elsewhere without waiting for its lease", async () => {
    const run = vi
      .fn(() => ({ n: 2 }))
      .mockImplementationOnce((_, ctx) => aborted(ctx.signal).catch(() => ({ n: 1 })));
    const tools = [tool("rerunnable", run, long)];
    const leaving = await tasks({ tools });
    const { taskId } = await leaving.start();
    await leaving.engine.inFlight.drain(0);
    const { result } = await (
      await tasks({ tools, store: leaving.store })
    ).reach(taskId, "completed");
    expect(result.structuredContent.result).toEqual({ n: 2 });
  });
});

describe.each(["modern", "legacy"])("a %s client without Tasks", (era) => {
  it("otherwise gets a job, to get or cancel", async () => {
    const finish = gate();
    const tools = [tool("read", (_, ctx) => Promise.race([finish, aborted(ctx.signal)]), long)];
    const client = await testClient({ era, tools, env: { MCP_JOB_WAIT_SECONDS: "0.05" } });
    await client.listTools(); // from here on the client checks results against their schemas
    const { job_id, status } = await client.call("work");
    expect(status).toBe("working");
    expect(await client.call("get_job", { job_id })).toEqual({ status: "working", job_id });
    const doomed = await client.call("work");
    expect(await client.call("cancel_job", { job_id: doomed.job_id })).toEqual({
      ...doomed,
      status: "cancelled",
    });

    finish.open({ n: 1 });
    await expect
      .poll(() => client.call("get_job", { job_id }))
      .toEqual({ status: "completed", result: { n: 1 } });
    const other = await testClient({ era, tools, store: client.store, user: "other" });
    await expect(other.call("get_job", { job_id })).rejects.toThrow("Unknown or expired job");
  });

  it("stops the work by cancelling, and its retry starts it again", async () => {
    let signal;
    const run = vi
      .fn(() => ({ n: 2 }))
      .mockImplementationOnce((_, ctx) => aborted((signal = ctx.signal)));
    const { call, post } = await replica({ tools: [tool("rerunnable", run, long)] });
    const client = new AbortController();
    void post("tools/call", { name: "work", arguments: KEY }, { era, signal: client.signal });
    await vi.waitUntil(() => signal);
    if (era === "modern") client.abort();
    else await post("", {}, { era, body: cancelOf(1) });
    await vi.waitUntil(() => signal.aborted);
    const retried = await call(KEY, { era });
    expect(retried.structuredContent.result).toEqual({ n: 2 });
    expect(textOf(retried)).not.toContain("Replay");
  });
});

it("has the job tools only beside a long-running tool", async () => {
  const names = async (more) =>
    (await (await testClient({ tools: [tool("read", never, more)] })).listTools()).tools.map(
      ({ name }) => name,
    );
  expect(await names({})).toEqual(["work"]);
  expect(await names(long)).toEqual(["work", "get_job", "cancel_job"]);
});
