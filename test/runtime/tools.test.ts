import { describe, expect, it, vi } from "vitest";
import {
  audio,
  createLogger,
  memoryStore,
  eras,
  gate,
  image,
  KEY,
  never,
  replica,
  reply,
  testClient,
  textOf,
  tokens,
  tool,
  z,
} from "./support.js";
import { TASKS } from "./wire.js";

const echo = (input) => tool("read", (given) => given, { input });

describe.each(eras)("results (%s)", (era) => {
  const resultOf = async (run, more) =>
    (
      await testClient({ era, tools: [tool("read", run, more)], env: { LOG_LEVEL: "silent" } })
    ).callTool({ name: "work" });

  it("send only declared fields", async () => {
    const result = await resultOf(() => ({ id: 1, secret: "x" }), {
      output: z.object({ id: z.int() }),
    });
    expect(result.structuredContent).toEqual({ id: 1 });
    expect(textOf(result)).toBe('{"id":1}');
  });

  it("carry images, audio, resources and links", async () => {
    const content = [
      image(Buffer.from("png"), "image/png", { audience: ["user"] }),
      audio(Buffer.from("wav"), "audio/wav"),
      { type: "resource", resource: { uri: "a://b", text: "\x1b[31mred" } },
      { type: "resource_link", uri: "a://c", name: "c" },
    ];
    const result = await resultOf(() => reply({ output: { id: 1 }, content }), {
      output: z.object({ id: z.int() }),
    });
    expect(result.content).toEqual([
      { type: "text", text: '{"id":1}' },
      { type: "image", data: "cG5n", mimeType: "image/png", annotations: { audience: ["user"] } },
      { type: "audio", data: "d2F2", mimeType: "audio/wav" },
      { type: "resource", resource: { uri: "a://b", text: "\x1b[31mred" } },
      content[3],
    ]);
    // Codex shows its model nothing but this.
    expect(result.structuredContent).toEqual({ id: 1, _notice: "Link to c: a://c" });
  });

  it("refuse a megabyte of unfinished escapes", async () => {
    for (const start of ["\x1b", "\x1b[", "\x1b]"]) {
      const result = await resultOf(() => start + ";#".repeat(500_000));
      expect(textOf(result)).toContain("Ask for less");
    }
  });

  it.each([
    ["input", { input: z.object({}).refine(never) }],
    ["output", { output: z.object({}).refine(never) }],
  ])("end at the deadline, even if the check of the %s hangs", async (_, more) => {
    const result = await resultOf(() => ({}), { timeoutSeconds: 0.01, ...more });
    expect(textOf(result)).toContain("deadline");
  });

  const cycle = {};
  cycle.self = cycle;
  it.each([
    ["a BigInt", () => ({ n: 1n }), /cannot be sent as JSON.*BigInt/],
    ["a Set", () => ({ a: [{ tags: new Set([1]) }] }), /a\.0\.tags holds a value of type Set/],
    ["a Map", () => new Map([[1, 2]]), /type Map/],
    ["NaN", () => ({ mean: NaN }), /mean holds NaN/],
    [
      "a missing await",
      () => ({ rows: Promise.resolve([]) }),
      /rows holds a value of type Promise/,
    ],
    ["an invalid Date", () => [new Date("soon")], /invalid Date/],
    ["a cycle", () => cycle, /cannot be sent as JSON.*cycle/],
    ["deep nesting", () => JSON.parse("[".repeat(5000) + "]".repeat(5000)), /deep nesting/],
    ["too much text", () => "x".repeat(40_001), /40001 characters.*Ask for less/],
    [
      "too much media",
      () => reply({ content: [image(Buffer.alloc(8e6), "image/png")] }),
      /Ask for less/,
    ],
    [
      "a bad block",
      () => reply({ content: [{ type: "secret" }] }),
      /^Internal error [\da-f-]{36}\. The server's log has the details\.$/,
    ],
    ["a thrown non-error", () => Promise.reject(null), /^Internal error/],
  ])("become a tool error for %s", async (_, run, expected) => {
    const result = await resultOf(run);
    expect(result.isError).toBe(true);
    expect(result.structuredContent).toBeUndefined();
    expect(textOf(result)).toMatch(expected);
  });

  it("end at the deadline, even if the tool ignores its signal", async () => {
    expect(textOf(await resultOf(never, { timeoutSeconds: 0.01 }))).toContain("deadline");
  });
});

describe("arguments", () => {
  const input = z.object({
    n: z.int().optional(),
    flag: z.boolean().nullish(),
    text: z.union([z.string(), z.number()]).optional(),
    list: z.array(z.object({ x: z.number() })).optional(),
  });

  it("are taken from text where the schema leaves no doubt", async () => {
    const client = await testClient({ tools: [echo(input)] });
    const sent = { n: "5", flag: "false", text: "7", list: '[{"x":"1.5"}]' };
    expect(JSON.parse(await client.call("work", sent))).toEqual({
      n: 5,
      flag: false,
      text: "7",
      list: [{ x: 1.5 }],
    });
    for (const args of [
      { n: "" },
      { n: "0x10" },
      { n: "9007199254740993" },
      { flag: "no" },
      { flag: "0" },
    ]) {
      await expect(client.call("work", args)).rejects.toThrow(`- ${Object.keys(args)[0]}: `);
    }
  });

  it("sent as text count together against the limit on elements", async () => {
    const rows = z.object({ rows: z.array(z.array(z.int())) });
    const { call } = await replica({ tools: [echo(rows)] });
    const row = JSON.stringify(Array(6000).fill(1));
    expect((await call({ rows: [row] })).isError).toBeUndefined();
    expect(textOf(await call({ rows: [row, row] }))).toContain("more than 10000 elements");
  });

  it("give a short error however many are wrong", async () => {
    const { call } = await replica({ tools: [echo(input)] });
    const text = textOf(await call({ list: Array(9000).fill(1) }));
    expect(text).toContain("and 8990 more");
    expect(text.length).toBeLessThan(1000);
  });

  it("work with transforms and asynchronous checks on a keyed tool", async () => {
    const input = z
      .strictObject({ n: z.int().refine(async (n) => n > 0) })
      .transform(({ n }) => n * 2);
    const client = await testClient({ tools: [tool("write", (n) => `${n}`, { input })] });
    expect(await client.call("work", { n: 2, ...KEY })).toBe("4");
  });
});

describe("the listing", () => {
  it("is in the subset that all clients take", async () => {
    const shared = z.object({ a: z.int() }).meta({ id: "Shared" });
    const input = z.object({
      shared,
      maybe: z.string().nullable(),
      any: z.unknown(),
      pair: z.tuple([z.string()]),
    });
    const client = await testClient({
      tools: [tool("write", never, { input }), tool("read", never, { name: "bare" })],
    });
    const [work, bare] = (await client.listTools()).tools;

    expect(bare.inputSchema).toEqual({
      type: "object",
      properties: {},
      additionalProperties: false,
    });
    expect(bare.annotations).toMatchObject({ readOnlyHint: true, destructiveHint: false });
    expect(work.annotations).toMatchObject({ readOnlyHint: false, destructiveHint: true });
    expect(work.description).toContain("the same one to retry");
    expect(JSON.stringify(work.inputSchema)).not.toMatch(/\$ref|\$defs|\$schema/);
    expect(work.inputSchema.required).toContain("idempotency_key");
    expect(work.inputSchema.properties).toMatchObject({
      shared: { type: "object", properties: { a: { type: "integer" } } },
      maybe: { anyOf: [{ type: "string" }, { type: "null" }] },
      any: { anyOf: expect.arrayContaining([{ type: "object" }]) },
      pair: { items: expect.any(Object) },
      idempotency_key: { type: "string", minLength: 8, maxLength: 255 },
    });
  });

  it.each([
    [{ name: "notes.list" }, /Tool notes\.list: name/],
    [{ name: "x".repeat(54) }, /53 characters/],
    [{ description: " " }, /Tool work: description/],
    [{ description: "x".repeat(2048) }, /2 KB/],
    [{ effect: "delete" }, /Tool work: effect/],
    [
      { input: z.object({ a: z.object({ tags: z.set(z.int()) }) }) },
      /Tool work: its input "a\.tags".*z\.array/,
    ],
    [
      { output: z.object({ by: z.map(z.int(), z.int()) }) },
      /Tool work: its output "by".*z\.record/,
    ],
    [{ input: z.object({ url: z.instanceof(URL) }) }, /its input "url"/],
    [{ input: z.union([z.object({ a: z.int() }), z.object({ b: z.int() })]) }, /one z\.object/],
    [{ output: z.array(z.int()) }, /output must be one z\.object/],
    [{ input: z.object({ "page[size]": z.int() }) }, /page\[size\]/],
    [{ input: z.object({ idempotency_key: z.string() }) }, /added for you/],
    [{ scopes: ["two words"] }, /scopes/],
  ])("stops start-up for a bad definition (%#)", async (more, expected) => {
    await expect(replica({ tools: [tool("write", never, more)] })).rejects.toThrow(expected);
  });

  it("stops start-up for a name used twice, or an export that is no tool", async () => {
    const work = tool("read", never);
    await expect(replica({ tools: [work, work, 5] })).rejects.toThrow(/used twice\n.*export only/);
  });
});

describe("the log", () => {
  it("has one line per call, with the trace id and without arguments or tokens", async () => {
    const failure = Object.assign(new Error("postgres://app:hunter2@db failed"), {
      headers: "Bearer abc",
    });
    const run = ({ fail }) => (fail ? Promise.reject(failure) : "fine");
    const input = z.object({ card: z.string(), fail: z.boolean() });
    const { call, logs } = await replica({ tools: [tool("read", run, { input })] });
    const trace = "0af7651916cd43dd8448eb211c80319c";
    const traceparent = `00-${trace}-b7ad6b7169203331-01`;
    await call({ card: "4242x", fail: false }, { params: { _meta: { traceparent } } });
    await call(
      { card: "4242x" },
      { headers: { traceparent }, params: { _meta: { progressToken: 1 } } },
    );
    const failed = await call({ card: "4242x", fail: true });

    const common = { tool: "work", user: "ann", duration_ms: expect.any(Number) };
    expect(logs).toMatchObject([
      { ...common, outcome: "ok", trace_id: trace },
      { ...common, outcome: "invalid", trace_id: trace },
      { ...common, outcome: "error", error: expect.stringContaining("postgres://app:***@db") },
    ]);
    expect(textOf(failed)).toContain(logs[2].error_id);
    expect(JSON.stringify(logs)).not.toMatch(new RegExp(`4242x|hunter2|Bearer|${tokens.ann}`));
  });
});

it("hides secrets in the log, wherever an error quotes them", () => {
  const lines = [];
  const log = createLogger("info", (line) => lines.push(line), {
    BOT_TOKEN: "123:abcdefghijklmnop",
  });
  const url = "https://api.test/bot123:abcdefghijklmnop/send?to=1&api_key=sk-live-1#sig=zzz9";
  const cause = Object.assign(new Error(`GET ${url}`), { config: { "x-key": "sk-live-2" } });
  log.error(new TypeError("fetch failed", { cause }));
  log.warn({ error: cause, header: "Bearer sk-live-0123456789abcdef" }, `at ${url}`);
  expect(lines.join()).not.toMatch(/sk-live|abcdefgh|zzz9/);
  expect(JSON.parse(lines[0]).err).toContain("https://api.test/bot***/send?to=***&api_key=***");
});

it("hides a secret that JSON or a URL has escaped, and a token before a host", () => {
  const lines = [];
  const secret = 'hunter2"and\\more/+=';
  const log = createLogger("info", (line) => lines.push(line), { DB_PASSWORD: secret });
  log.error(new Error(`${secret} at /${encodeURIComponent(secret)}/ or https://hunter2@git.test`));
  expect(JSON.parse(lines[0]).msg).toBe("*** at /***/ or https://***@git.test");
});

it("hides secrets in an error that MCP_SHOW_ERRORS shows, too", async () => {
  const failing = tool("read", () => Promise.reject(new Error("GET https://api.test/?key=sk-1")));
  const { call } = await replica({ tools: [failing], env: { MCP_SHOW_ERRORS: "true" } });
  expect(textOf(await call())).toContain("Error: GET https://api.test/?key=***\n");
});

it("spells out what hides in a link's name and description", async () => {
  const link = { type: "resource_link", uri: "files://a", name: "a\u202e", description: "\x1b[2J" };
  const { call } = await replica({ tools: [tool("read", () => reply({ content: [link] }))] });
  expect((await call()).content).toEqual([
    { ...link, name: "a\\u202e", description: "\\u001b[2J" },
  ]);
});

describe("rate limits", () => {
  it("cover lists, handshakes, task requests and requests without a valid token", async () => {
    const tools = [tool("read", () => "ran", { longRunning: true })];
    const requests = [
      ["tools/list", {}, {}],
      ["server/discover", {}, {}],
      ["tools/call", { name: "unknown" }, {}],
      ["tasks/get", { taskId: "a" }, { capabilities: TASKS }],
      ["tools/list", {}, { user: "nobody" }],
      ["tools/list", {}, { headers: { host: "elsewhere.test" } }],
    ];
    for (const request of requests) {
      const { post, call } = await replica({ tools, env: { MCP_RATE_LIMIT: "1" } });
      const limited = [];
      for (let count = 0; count < 23; count++) {
        limited.push((await (await post(...request)).text()).includes("Rate limit reached"));
      }
      expect(limited.indexOf(true), JSON.stringify(request)).toBe(22);
      expect((await call()).isError).toBeUndefined();
    }
  });

  it("keep no call waiting for a store that hangs", async () => {
    const store = { ...memoryStore(), count: vi.fn(never) };
    const { call } = await replica({ tools: [tool("read", () => "ran")], store });
    expect(textOf(await call())).toBe("ran");
    vi.useFakeTimers({ toFake: ["setTimeout"] }); // From here on, a wait would never end.
    await Promise.all([call(), call(), call()]).finally(() => vi.useRealTimers());
    expect(store.count).toHaveBeenCalledTimes(2);
  });

  it("count a body that outlives its deadline until it returns", async () => {
    const finish = gate();
    const tools = [tool("read", () => finish, { timeoutSeconds: 0.01 })];
    const { call } = await replica({ tools, env: { MCP_MAX_CALLS: "1" } });
    expect(textOf(await call())).toContain("deadline");
    expect(textOf(await call())).toContain("too many calls in flight");
    finish.open("ran");
    await finish;
    await expect.poll(async () => textOf(await call())).toBe("ran");
  });

  it("count per user and per call of a batch, say when to retry, and spend no key", async () => {
    vi.useFakeTimers({ toFake: ["Date"] });
    const run = vi.fn(() => "ran");
    const tools = [tool("write", run), tool("read", () => "", { name: "own", rateLimit: 1 })];
    const { call, rpc } = await replica({ tools, env: { MCP_RATE_LIMIT: "2" } });
    const batch = [1, 2].map((id) => ({
      jsonrpc: "2.0",
      id,
      method: "tools/call",
      params: { name: "work" },
    }));
    await rpc("", {}, { era: "legacy", body: JSON.stringify(batch) });

    const refused = await call(KEY);
    expect(textOf(refused)).toBe("Rate limit reached: 2 calls a minute. Retry in 60 seconds.");
    expect(refused._meta["retry/afterSeconds"]).toBe(60);
    expect(textOf(await call(KEY, { user: "bo" }))).toBe("ran");
    expect((await call({}, { name: "own" })).isError).toBeUndefined();
    expect(textOf(await call({}, { name: "own" }))).toContain("1 calls a minute");

    vi.advanceTimersByTime(60_000);
    expect(textOf(await call(KEY))).toBe("ran");
    vi.useRealTimers();
  });

  it("hold over stdio too", async () => {
    const client = await testClient({
      tools: [tool("read", () => "ran")],
      env: { MCP_RATE_LIMIT: "1" },
    });
    await client.call("work");
    await expect(client.call("work")).rejects.toThrow("Rate limit reached");
  });

  it("cap the calls in flight", async () => {
    const finish = gate();
    const { call } = await replica({
      tools: [tool("read", () => finish)],
      env: { MCP_MAX_CALLS: "2" },
    });
    const calls = [call(), call(), call()];
    expect(textOf(await Promise.race(calls))).toContain("too many calls in flight");
    finish.open("ran");
    await Promise.all(calls);
    expect(textOf(await call())).toBe("ran");
  });
});

it("gives a test client the scopes and claims that it asks for", async () => {
  const tools = [tool("read", (_, ctx) => ctx.auth.claims.team, { scopes: ["admin"] })];
  const admin = await testClient({ tools, auth: { scopes: ["admin"], claims: { team: "red" } } });
  expect(await admin.call("work")).toBe("red");
  await expect((await testClient({ tools, auth: {} })).call("work")).rejects.toThrow("admin");
});

it.each([
  ["write", "Adds a pet", "Adds a pet. Use a new"],
  ["write", "Adds a pet (or two)\n", "Adds a pet (or two). Use a new"],
  ["write", 'Says "Hello!"', 'Says "Hello!" Use a new'],
  ["read", "Finds a pet", /^Finds a pet$/],
])(
  "a %s described as %j ends its sentence before the runtime's",
  async (effect, description, listed) => {
    const client = await testClient({ tools: [tool(effect, never, { description })] });
    expect((await client.listTools()).tools[0].description).toMatch(listed);
  },
);
