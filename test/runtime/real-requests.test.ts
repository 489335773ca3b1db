// What real clients send, and what their models get to see.
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { describe, expect, it, vi } from "vitest";
import { aborted, eras, gate, image, KEY, never, replica, reply } from "./support.js";
import { testClient, textOf, tokens, tool, z } from "./support.js";
import { cancelOf, FORMS, message, messagesOf } from "./wire.js";

const output = z.object({ n: z.int() });

describe("a notice", () => {
  it("of a replay is left out by the test client's call", async () => {
    const client = await testClient({
      tools: [
        tool("write", () => ({ n: 1 }), { output }),
        tool("write", () => "sent", { name: "plain" }),
      ],
    });
    for (let count = 0; count < 2; count++)
      expect(await client.call("work", KEY)).toEqual({ n: 1 });
    expect([await client.call("plain", KEY), await client.call("plain", KEY)]).toEqual([
      "sent",
      "sent",
    ]);
  });

  it.each([
    ["a record with UUIDs as keys", z.record(z.uuid(), z.int()), { [crypto.randomUUID()]: 1 }],
    ["a record with listed keys", z.record(z.enum(["a"]), z.int()), { a: 1 }],
    ["a record of numbers", z.record(z.string(), z.int()), { a: 1 }],
    ["an intersection", output.and(z.object({ m: z.int() })), { n: 1, m: 2 }],
    ["a transform", output.transform(({ n }) => ({ m: n })), { n: 1 }],
    ["data with a _notice of its own", z.looseObject({}), { _notice: "A new order was made." }],
  ])("of a replay fits the listed schema of %s", async (_, output, value) => {
    const client = await testClient({ tools: [tool("write", () => value, { output })] });
    await client.listTools(); // From now on the client checks each result.
    const call = () => client.callTool({ name: "work", arguments: KEY });
    await call();
    expect((await call()).structuredContent._notice).toMatch(/^Replay/);
  });

  it("carries the text that a tool returns beside its output", async () => {
    const run = () =>
      reply({ output: { n: 1 }, content: [{ type: "text", text: "Two rows were skipped." }] });
    const { call } = await replica({ tools: [tool("read", run, { output })] });
    expect((await call()).structuredContent).toEqual({ n: 1, _notice: "Two rows were skipped." });
  });
});

it.each([false, true])(
  "a tool with media sends its output as text (long-running: %s)",
  async (longRunning) => {
    const run = () =>
      reply({ output: { n: 1, secret: 2 }, content: [image(Buffer.from("png"), "image/png")] });
    const client = await testClient({
      tools: [tool("write", run, { output, media: true, longRunning })],
    });
    for (const listed of (await client.listTools()).tools)
      expect(listed.outputSchema).toBeUndefined();
    const expected = longRunning ? { status: "completed", result: { n: 1 } } : { n: 1 };
    const { structuredContent, content } = await client.callTool({ name: "work", arguments: KEY });
    expect(structuredContent).toBeUndefined();
    expect(content).toMatchObject([{ text: JSON.stringify(expected) }, { type: "image" }]);
    expect(await client.call("work", KEY)).toEqual(expected);
  },
);

describe.each(eras)("questions over HTTP (%s)", (era) => {
  /** The SDK's client, whose requests go to two replicas in turn. */
  async function connect(tools, answer, env) {
    const one = await replica({ tools, env });
    const replicas = [one, await replica({ tools, env, store: one.store })];
    let turn = 0;
    const fetch = (url, init) =>
      replicas[turn++ % 2].fetch(url, {
        ...init,
        headers: Object.fromEntries(new Headers(init.headers)),
      });
    const client = new Client(
      { name: "test", version: "1" },
      {
        capabilities: FORMS,
        versionNegotiation: { mode: era === "modern" ? { pin: "2026-07-28" } : "legacy" },
      },
    );
    client.setRequestHandler("elicitation/create", ({ params }) => answer(params));
    const requestInit = { headers: { authorization: `Bearer ${tokens.ann}` } };
    await client.connect(
      new StreamableHTTPClientTransport(new URL("http://127.0.0.1:3000/mcp"), {
        fetch,
        requestInit,
      }),
    );
    return (name, args) => client.callTool({ name, arguments: args });
  }

  it.each(["read", "write"])(
    "ctx.ask in a %s tool, without Tasks, after a confirmation",
    async (effect) => {
      const run = vi.fn(async (_, ctx) => {
        const first = await ctx.ask("How many?", output);
        return { n: first.n + (await ctx.ask("And more?", output)).n };
      });
      const answer = vi.fn(() => ({ action: "accept", content: { n: 2, confirm: true } }));
      const call = await connect(
        [tool(effect, run, { output, longRunning: true, confirm: () => "Sure?" })],
        answer,
      );
      const { structuredContent } = await call("work", effect === "write" ? KEY : {});
      expect(structuredContent).toEqual({ status: "completed", result: { n: 4 } });
      expect(answer.mock.calls.map(([{ message }]) => message)).toEqual([
        "Sure?",
        "How many?",
        "And more?",
      ]);
      expect(run).toHaveBeenCalledOnce();
    },
  );

  it("ctx.ask through get_job", async () => {
    const later = gate();
    const run = async (_, ctx) => (await later, (await ctx.ask("How many?", output)) ?? { n: -1 });
    const call = await connect(
      [tool("read", run, { output, longRunning: true })],
      () => ({ action: "decline" }),
      { MCP_JOB_WAIT_SECONDS: "0.05" },
    );
    const { job_id } = (await call("work", {})).structuredContent;
    later.open();
    await expect
      .poll(async () => (await call("get_job", { job_id })).structuredContent.result, {
        timeout: 15_000,
      })
      .toEqual({ n: -1 });
  });
});

it.each(eras)("ctx.ask works over a connection, without Tasks (%s)", async (era) => {
  const tools = [
    tool("read", (_, ctx) => ctx.ask("How many?", output), { output, longRunning: true }),
  ];
  const client = await testClient({
    era,
    tools,
    answer: () => ({ action: "accept", content: { n: 3 } }),
  });
  expect(await client.call("work")).toEqual({ status: "completed", result: { n: 3 } });
});

describe.each(eras)("an answer that breaks the form's rules (%s)", (era) => {
  const form = z.object({ n: z.int().refine((n) => n % 2 === 0, "Must be even") });
  const tools = [
    tool("read", (_, ctx) => ctx.ask("How many?", form), { output, longRunning: true }),
  ];
  const saying = (n) => ({ action: "accept", content: { n } });

  it("is asked for again, with the reason", async () => {
    const answer = vi.fn(() => saying(4)).mockReturnValueOnce(saying(3));
    const client = await testClient({ era, tools, answer });
    expect((await client.call("work")).result).toEqual({ n: 4 });
    expect(answer.mock.calls.map(([{ message }]) => message)).toEqual([
      "How many?",
      "How many?\n\nThat answer was not accepted. n: Must be even",
    ]);
  });

  it("ends the job the fifth time", async () => {
    const answer = vi.fn(() => saying(3));
    const client = await testClient({ era, tools, answer });
    await expect(client.call("work")).rejects.toThrow(/5 answers.*n: Must be even/);
    expect(answer).toHaveBeenCalledTimes(5);
  });
});

it("a legacy call that the SDK serves is cancelled through another replica", async () => {
  let signal;
  const tools = [tool("read", (_, ctx) => aborted((signal = ctx.signal)))];
  const one = await replica({ tools, env: { MCP_OTEL: "true" } });
  const two = await replica({ tools, store: one.store });
  const session = { era: "legacy", headers: { "mcp-session-id": "plain.a" } };
  const response = one.post("tools/call", { name: "work" }, session);
  await vi.waitUntil(() => signal);
  await two.post("", {}, { ...session, body: cancelOf(1) });
  expect(await messagesOf(await response)).toEqual([]);
  expect(signal.aborted).toBe(true);
});

describe.each(eras)("a request (%s)", (era) => {
  const tools = [
    tool("read", (_, ctx) => (ctx.progress(1), "ran")),
    tool("read", () => "ran", { name: "quiet" }),
  ];
  const typeOf = (response) => response.headers.get("content-type");

  it("gets JSON, unless a notification is due before its result", async () => {
    const { post } = await replica({ tools });
    const call = (name) => post("tools/call", { name, _meta: { progressToken: 1 } }, { era });
    expect(typeOf(await call("quiet"))).toBe("application/json");
    expect(await messagesOf(await call("work"))).toMatchObject([
      { params: { progress: 1 } },
      { id: 1 },
    ]);
  });

  it.each([[["tools/call"]], [["tools/list"]], [{ toString: 1 }]])(
    "is refused if its method is %j, also after a correct one",
    async (method) => {
      const { post, call } = await replica({ tools });
      await call({}, { era });
      const body = JSON.stringify(
        message(method, method[0] === "tools/list" ? {} : { name: "work" }, { era }),
      );
      expect((await post("tools/call", { name: "work" }, { era, body })).status).toBe(400);
    },
  );

  it("gets JSON if it has no Accept header", async () => {
    const { post } = await replica({ tools });
    const params = { name: "work", _meta: { progressToken: 1 } };
    const response = await post("tools/call", params, { era, headers: { accept: undefined } });
    expect(textOf((await response.json()).result)).toBe("ran");
  });

  it("gets a job's progress without a null in it", async () => {
    const run = (_, ctx) => (ctx.progress(1, 3), never());
    const { call, post } = await replica({
      tools: [tool("read", run, { longRunning: true })],
      env: { MCP_JOB_WAIT_SECONDS: "0.6" },
    });
    const { job_id } = (await call({}, { era })).structuredContent;
    const params = { name: "get_job", arguments: { job_id }, _meta: { progressToken: 1 } };
    const [first] = await messagesOf(await post("tools/call", params, { era }));
    expect(first.params).toEqual({ progressToken: 1, progress: 1, total: 3 });
  });
});
