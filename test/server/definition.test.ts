// What src/server.ts can say about every request: its identity, middleware and `visible`.
import { describe, expect, it } from "vitest";
import { definePrompt, defineResource, eras, KEY, replica } from "../runtime/support.js";
import { testClient, textOf, tool, ToolError, z } from "../runtime/support.js";
import { FORMS } from "../runtime/wire.js";

const note = defineResource({
  name: "admin_note",
  description: "A note.",
  uri: "notes://{id}",
  variables: z.object({ id: z.string() }),
  complete: { id: () => ["secret"] },
  list: () => [{ uri: "notes://secret", name: "secret" }],
  read: ({ id }) => `note ${id}`,
});
const brief = definePrompt({ name: "admin_brief", description: "Briefs.", render: () => "Hello" });

describe.each(eras)("in the %s era", (era) => {
  it("tells clients its title, icons and instructions", async () => {
    const icons = [{ src: "https://example.com/icon.png" }];
    const server = { title: "Help desk", icons, instructions: "Search first." };
    const client = await testClient({ era, server });
    expect(client.getInstructions()).toBe("Search first.");
    expect(client.getServerVersion()).toMatchObject({ title: "Help desk", icons });
  });

  it("runs middleware once for each call, whatever its outcome", async () => {
    const seen = [];
    const audit = async (call, next) => {
      const result = await next();
      seen.push(`${call.kind} ${call.name} ${call.outcome}`);
      return result;
    };
    const tools = [
      tool("write", () => "sent"),
      tool("read", () => "", { name: "guarded", scopes: ["admin"] }),
      tool("read", () => "", { name: "scarce", rateLimit: 1 }),
    ];
    const server = { middleware: [audit] };
    const client = await testClient({
      era,
      server,
      tools,
      resources: [note],
      prompts: [brief],
      auth: {},
    });
    const calls = [["work", KEY], ["work", KEY], ["work", {}], ["guarded"], ["scarce"], ["scarce"]];
    for (const [name, args] of calls) await client.callTool({ name, arguments: args });
    await client.readResource({ uri: "notes://1" });
    await client.getPrompt({ name: "admin_brief" });
    await client.listTools();
    expect(seen).toEqual([
      "tool work ok",
      "tool work replayed",
      "tool work invalid",
      "tool guarded forbidden",
      "tool scarce ok",
      "tool scarce rate_limited",
      "resource admin_note ok",
      "prompt admin_brief ok",
    ]);
  });

  it("makes hidden items, their jobs and completions look like ones that do not exist", async () => {
    const job = tool("read", () => new Promise(() => {}), { name: "admin_job", longRunning: true });
    const other = tool("read", () => 1, { name: "other", longRunning: true });
    const fixed = defineResource({
      name: "fixed",
      description: "Fixed.",
      uri: "a://b",
      read: () => "",
    });
    const open = definePrompt({
      name: "open",
      description: "Open.",
      render: () => "",
      input: z.object({ a: z.string() }),
      complete: { a: () => [] },
    });
    let isAdmin = true;
    const env = { MCP_JOB_WAIT_SECONDS: "0" };
    const hiding = await replica({
      env,
      server: { visible: ({ name }) => isAdmin || !name.startsWith("admin_") },
      tools: [job, other],
      resources: [note, fixed],
      prompts: [brief, open],
    });
    const lacking = await replica({ env, tools: [other], resources: [fixed], prompts: [open] });
    const { job_id } = (await hiding.call({}, { name: "admin_job", era })).structuredContent;
    expect((await hiding.rpc("tools/list", {}, { era })).result.tools[0].name).toBe("admin_job");
    isAdmin = false;

    const ref = { type: "ref/resource", uri: "notes://{id}" };
    for (const [method, params] of [
      ["tools/list", {}],
      ["resources/list", {}],
      ["resources/templates/list", {}],
      ["prompts/list", {}],
      ["tools/call", { name: "admin_job" }],
      ["tools/call", { name: "get_job", arguments: { job_id } }],
      ["tools/call", { name: "cancel_job", arguments: { job_id } }],
      ["resources/read", { uri: "notes://1" }],
      ["prompts/get", { name: "admin_brief" }],
      ["completion/complete", { ref, argument: { name: "id", value: "" } }],
    ]) {
      const answers = await Promise.all(
        [hiding, lacking].map((each) => each.rpc(method, params, { era })),
      );
      const [hidden, absent] = answers.map(({ result, error }) => error ?? { ...result, ttlMs: 0 });
      expect(hidden, method).toEqual(absent);
    }
  });
});

it("uses up no key when middleware refuses, and masks what it throws", async () => {
  const failures = [new ToolError("Suspended."), new Error("db password hunter2")];
  const guard = (_, next) => {
    if (failures.length > 0) throw failures.shift();
    return next();
  };
  const { call } = await replica({
    server: { middleware: [guard] },
    tools: [tool("write", () => "sent")],
  });
  expect(textOf(await call(KEY))).toBe("Suspended.");
  expect(textOf(await call(KEY))).toMatch(/^Internal error [\w-]+\. The server's log/);
  expect(textOf(await call(KEY))).toBe("sent");
});

it("gives each user their own list, on the path that keeps a list's JSON", async () => {
  const tools = [tool("read", () => ""), tool("read", () => "", { name: "admin" })];
  const server = { visible: ({ name }, ctx) => name !== "admin" || ctx.user === "ann" };
  const { rpc } = await replica({ server, tools });
  for (const [user, count] of [
    ["ann", 2],
    ["bo", 1],
    ["ann", 2],
  ]) {
    const { result } = await rpc("tools/list", {}, { user });
    expect([result.tools.length, result.cacheScope]).toEqual([count, "private"]);
  }
});

it("shows the job tools to exactly those who see a long-running tool", async () => {
  const tools = [tool("read", () => "", { longRunning: true })];
  const server = {
    visible: ({ name }, ctx) => (ctx.user === "bo" ? name !== "work" : name === "work"),
  };
  const { rpc } = await replica({ server, tools });
  const namesFor = async (user) =>
    (await rpc("tools/list", {}, { user })).result.tools.map(({ name }) => name).sort();
  expect(await namesFor("ann")).toEqual(["cancel_job", "get_job", "work"]);
  expect(await namesFor("bo")).toEqual([]);
});

it("does not give a hidden tool away by checking its headers", async () => {
  const input = z.object({ region: z.string().meta({ "x-mcp-header": "Region" }) });
  const tools = [tool("read", () => "", { input })];
  const { rpc } = await replica({ server: { visible: (_, ctx) => ctx.user === "ann" }, tools });
  const errorFor = async (user) =>
    (await rpc("tools/call", { name: "work", arguments: { region: "eu" } }, { user })).error;
  expect((await errorFor("ann")).message).toMatch(/Mcp-Param-Region/i);
  expect((await errorFor("bo")).message).toBe("Tool work not found");
});

it("runs middleware for each round of a confirmation, of which one is ok", async () => {
  const seen = [];
  const audit = (call, next) => next().finally(() => seen.push(call.outcome));
  const tools = [tool("write", () => "sent", { confirm: () => "Sure?" })];
  const { call } = await replica({ server: { middleware: [audit] }, tools });
  const { requestState } = await call(KEY, { capabilities: FORMS });
  const inputResponses = { confirm: { action: "accept", content: { confirm: true } } };
  await call(KEY, { capabilities: FORMS, params: { requestState, inputResponses } });
  expect(seen).toEqual(["asked", "ok"]);
});

it("logs an error result of middleware's own as a refusal, in its own words", async () => {
  const refuse = () => ({ isError: true, content: [{ type: "text", text: "Suspended." }] });
  const { call, rpc, logs } = await replica({
    server: { middleware: [refuse] },
    tools: [tool("read", () => "")],
    prompts: [brief],
  });
  expect(textOf(await call())).toBe("Suspended.");
  expect(logs.at(-1).outcome).toBe("tool_error");
  expect((await rpc("prompts/get", { name: "admin_brief" })).error.message).toBe("Suspended.");
});

it("refuses a misspelt field, which would leave a guard out", async () => {
  await expect(testClient({ server: { visibel: () => false } })).rejects.toThrow(
    /src\/server\.ts.*visibel/,
  );
});

it("takes `defaults`, below the settings that are given", async () => {
  const options = {
    server: { defaults: { MCP_MAX_RESULT_CHARS: 10 } },
    tools: [tool("read", () => "x".repeat(50))],
  };
  await expect((await testClient(options)).call("work")).rejects.toThrow(/10/);
  const env = { MCP_MAX_RESULT_CHARS: "100" };
  expect(await (await testClient({ ...options, env })).call("work")).toHaveLength(50);
});
