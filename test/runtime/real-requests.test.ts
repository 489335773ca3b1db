// What real clients send, and what their models get to see.
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { describe, expect, it, vi } from "vitest";
import { aborted, eras, gate, image, KEY, never, replica, reply } from "./support.js";
import { testClient, textOf, tokens, tool, z } from "./support.js";
import { cancelOf, FORMS, messagesOf } from "./wire.js";

const output = z.object({ n: z.int() });

describe("a notice", () => {
  it("of a replay is in the text and the structured content, and is never stored", async () => {
    const client = await testClient({
      tools: [
        tool("write", () => ({ n: 1 }), { output }),
        tool("write", () => "sent", { name: "plain" }),
      ],
    });
    await client.listTools(); // from here on the client checks results against their schemas
    const calls = [];
    for (let count = 0; count < 3; count++)
      calls.push(await client.callTool({ name: "work", arguments: KEY }));
    expect(calls[0].structuredContent).toEqual({ n: 1 });
    expect(calls[1].structuredContent).toEqual({ n: 1, _notice: calls[1].content[1].text });
    expect(calls[1].content[1].text).toMatch(/^Replay .* from \d{4}-/);
    expect(calls[2]).toEqual(calls[1]);

    expect(await client.call("work", KEY)).toEqual({ n: 1 });
    expect([await client.call("plain", KEY), await client.call("plain", KEY)]).toEqual([
      "sent",
      "sent",
    ]);
  });

  it("of a job that is still working says what to do next, on a replay too", async () => {
    const { call } = await replica({
      tools: [tool("write", never, { longRunning: true })],
      env: { MCP_JOB_WAIT_SECONDS: "0" },
    });
    const { job_id, _notice } = (await call(KEY)).structuredContent;
    expect(_notice).toMatch(/^The job is still working\. Call get_job/);
    expect((await call({ job_id }, { name: "get_job" })).structuredContent._notice).toBe(_notice);
    expect((await call(KEY)).structuredContent._notice).toMatch(/^Replay.*still working/);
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

  it("confirm across replicas", async () => {
    const run = vi.fn(() => "ran");
    const answers = [false, true];
    const call = await connect([tool("write", run, { confirm: () => "Sure?" })], () => ({
      action: "accept",
      content: { confirm: answers.shift() },
    }));
    expect(textOf(await call("work", KEY))).toContain("did not confirm");
    expect(textOf(await call("work", KEY))).toBe("ran");
    expect(run).toHaveBeenCalledOnce();
  });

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

describe("a legacy call over HTTP", () => {
  const inSession = (id) => ({ era: "legacy", headers: { "mcp-session-id": `plain.${id}` } });
  async function running(env) {
    let signal;
    const tools = [tool("read", (_, ctx) => aborted((signal = ctx.signal)))];
    const one = await replica({ tools, env });
    const connection = new AbortController();
    const response = one.post(
      "tools/call",
      { name: "work" },
      { ...inSession("a"), signal: connection.signal },
    );
    await vi.waitUntil(() => signal);
    return { one, two: await replica({ tools, store: one.store }), signal, connection, response };
  }

  it.each([
    ["one", "false"],
    ["two", "false"],
    ["two", "true"],
  ])("is cancelled through replica %s, and gets no response (SDK: %s)", async (at, MCP_OTEL) => {
    const call = await running({ MCP_OTEL });
    expect((await call[at].post("", {}, { ...inSession("a"), body: cancelOf(1) })).status).toBe(
      202,
    );
    expect(await messagesOf(await call.response)).toEqual([]);
    expect(call.signal.aborted).toBe(true);
  });

  it("is not cancelled by a dropped connection, another user, another session or another id", async () => {
    const { one, two, signal, connection, response } = await running();
    connection.abort();
    for (const { post } of [one, two]) {
      await post("", {}, { ...inSession("a"), user: "bo", body: cancelOf(1) });
      await post("", {}, { ...inSession("b"), body: cancelOf(1) });
      await post("", {}, { ...inSession("a"), body: cancelOf("1") });
    }
    await response; // Its first heartbeat comes after several looks at the store.
    expect(signal.aborted).toBe(false);
    await one.engine.inFlight.drain(0);
  });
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

  it.each([
    ["application/json", "application/json"],
    ["*/*", "application/json"],
    [undefined, "application/json"],
    ["Application/JSON, text/event-stream;q=0", "application/json"],
    ["text/event-stream", "text/event-stream"],
  ])("with Accept %s gets %s", async (accept, type) => {
    const { post } = await replica({ tools });
    for (const request of [
      ["tools/call", { name: "work", _meta: { progressToken: 1 } }],
      ["tools/list", { cursor: "" }],
    ]) {
      const response = await post(...request, { era, headers: { accept } });
      expect(typeOf(response)).toBe(type);
      expect((await messagesOf(response)).at(-1).result).toBeDefined();
    }
  });

  it("may say null for what it leaves out, but not give a cursor that is none", async () => {
    const { rpc } = await replica({ tools });
    expect((await rpc("tools/list", { cursor: null }, { era })).result.tools).toHaveLength(2);
    expect(
      textOf((await rpc("tools/call", { name: "quiet", arguments: null }, { era })).result),
    ).toBe("ran");
    const body = '{"jsonrpc":"2.0","id":1,"method":"tools/list","params":null}';
    expect((await rpc("", {}, { era: "legacy", body })).result.tools).toHaveLength(2);
    expect((await rpc("tools/list", { cursor: "nonsense" }, { era })).error.code).toBe(-32602);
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
