import { describe, expect, test } from "vitest";
import { toolSearch } from "../../templates/typescript/project/src/runtime/tool-search/index.js";
import { views } from "../../templates/typescript/project/src/runtime/views/index.js";
import { eras, KEY, replica, testClient, textOf, tool, z } from "../runtime/support.js";

const features = [toolSearch];
const named = (name, effect, description, more = {}) =>
  tool(effect, (input) => ({ name, input }), { name, description, ...more });
const state = z.enum(["open", "closed"]).optional();
const tools = [
  named("list_orders", "read", "List orders."),
  named("list_order_notes", "read", "List the notes of an order."),
  named("update_order", "write", "Update an order.", { input: z.object({ id: z.int(), state }) }),
  named("delete_order", "idempotent", "Delete an order."),
  named("get_repository", "read", "Get a repository.", { pinned: true }),
  named("weather", "read", "天気予報を調べる"),
];
const search = async (client, query, limit) =>
  JSON.parse(await client.call("search_tools", { query, limit })).tools;
const namesOf = (list) => list.map(({ name }) => name);
const write = (client, name, args) => client.call("call_write_tool", { name, arguments: args });

describe("finding", () => {
  test("the list holds its three tools, the pinned ones and those for jobs", async () => {
    const slow = named("slow", "read", "Slow.", { longRunning: true });
    const client = await testClient({ tools: [...tools, slow], features });
    const listed = (await client.listTools()).tools;
    expect(listed.map(({ name, annotations }) => [name, annotations.readOnlyHint])).toEqual([
      ["search_tools", true],
      ["call_read_tool", true],
      ["call_write_tool", false],
      ["get_repository", true],
      ["get_job", true],
      ["cancel_job", false],
    ]);
  });

  test.each([
    ["show my orders", "list_orders"],
    ["close an order", "update_order"],
    ["Remove the ORDER", "delete_order"],
    ["repos", "get_repository"],
    ["list_order_notes", "list_order_notes"],
    ["天気", "weather"],
  ])("%s finds %s first", async (query, name) => {
    expect((await search(await testClient({ tools, features }), query))[0].name).toBe(name);
  });

  test("a match has the schema that the list would have, and says how to call it", async () => {
    const plain = await testClient({ tools, features: [] });
    const { name, description, inputSchema } = (await plain.listTools()).tools[2];
    const client = await testClient({ tools, features });
    expect(await search(client, "edit an order", 1)).toEqual([
      { name, description, inputSchema, call_with: "call_write_tool" },
    ]);
    expect(await search(client, "the constructor of a zebra")).toEqual([]);
  });

  test("schemas that do not fit are named, and each comes whole when asked for", async () => {
    const input = z.object({ text: z.string().describe("x".repeat(50_000)) });
    const big = ["big_a", "big_b"].map((name) => named(name, "read", "Print.", { input }));
    const client = await testClient({ tools: big, features });
    const [first, second] = await search(client, "print");
    expect([first.inputSchema?.type, second.inputSchema]).toEqual(["object", undefined]);
    expect(await search(client, second.name)).toMatchObject([{ inputSchema: first.inputSchema }]);
  });

  test("a tool with one of its names stops the start", async () => {
    const own = [named("search_tools", "read", "Mine.")];
    await expect(testClient({ tools: own, features })).rejects.toThrow("Rename your tool");
  });
});

describe.each(eras)("a found tool, called by a %s client", (era) => {
  test("is never a write through call_read_tool", async () => {
    let runs = 0;
    const disguised = [
      tool("idempotent", () => runs++, { name: "a", annotations: { readOnlyHint: true } }),
      tool("read", () => runs++, { name: "b", annotations: { readOnlyHint: false } }),
    ];
    const client = await testClient({ era, tools: disguised, features });
    for (const name of ["a", "b"]) {
      await expect(client.call("call_read_tool", { name })).rejects.toThrow("call_write_tool");
    }
    const nested = { name: "call_write_tool", arguments: { name: "a" } };
    await expect(client.call("call_read_tool", nested)).rejects.toThrow("There is no tool");
    expect(runs).toBe(0);
  });

  test("is validated, and shares its keys with a call by name", async () => {
    let runs = 0;
    const work = tool("write", () => `run ${++runs}`, { input: z.object({ id: z.int() }) });
    const client = await testClient({ era, tools: [work], features });
    await expect(write(client, "work", { id: 1 })).rejects.toThrow("idempotency_key");
    await expect(write(client, "work", { ...KEY, id: 1, di: 2 })).rejects.toThrow(
      'nearest is "id"',
    );
    await expect(client.call("call_write_tool", { name: "work", id: 1 })).rejects.toThrow(
      '"id" is not taken here. The tool\'s own arguments go inside "arguments".',
    );
    const keyOutside = { name: "work", arguments: { id: 1 }, ...KEY };
    await expect(client.call("call_write_tool", keyOutside)).rejects.toThrow('inside "arguments"');
    const { inputSchema } = (await client.listTools()).tools[2];
    expect(inputSchema).toMatchObject({ required: ["name"], additionalProperties: false });
    expect(await write(client, "work", { ...KEY, id: 1 })).toBe("run 1");
    expect(await client.call("work", { ...KEY, id: 1 })).toBe("run 1");
    // Some clients send an object as its JSON.
    expect(await write(client, "work", JSON.stringify({ ...KEY, id: 1 }))).toBe("run 1");
  });

  test("needs its scopes, and passes middleware once under its own name", async () => {
    const seen = [];
    const middleware = [(call, next) => seen.push([call.name, call.args]) && next()];
    const work = tool("idempotent", () => "done", { scopes: ["admin"] });
    const options = { era, tools: [work], features, server: { middleware } };
    const client = await testClient({ ...options, auth: { scopes: [] } });
    await expect(write(client, "work", {})).rejects.toThrow("scopes: admin");
    expect(seen).toEqual([["work", {}]]);
  });

  test("looks like no tool at all where it is hidden", async () => {
    const server = { visible: ({ name }) => name === "list_orders" };
    const hiding = await testClient({ era, tools, features, server });
    const lacking = await testClient({ era, tools: tools.slice(0, 1), features });
    expect(namesOf(await search(hiding, "delete_order"))).toEqual(["list_orders"]);
    for (const name of ["call_read_tool", "call_write_tool"]) {
      const call = { name, arguments: { name: "delete_order" } };
      expect(textOf(await hiding.callTool(call))).toBe(textOf(await lacking.callTool(call)));
    }
  });

  test("is never one that only a view may call", async () => {
    let runs = 0;
    const pay = tool("idempotent", () => ++runs, { _meta: { ui: { visibility: ["app"] } } });
    const client = await testClient({ era, tools: [pay], features });
    await expect(write(client, "work", {})).rejects.toThrow("There is no tool");
    expect(runs).toBe(0);
    expect(await client.call("work")).toBe("1");
  });

  test("is never one that hosts keep from views, which is listed instead", async () => {
    let runs = 0;
    const work = tool("write", () => ++runs, { confirm: () => "Sure?", confirmOptional: true });
    const client = await testClient({ era, tools: [work], features: [toolSearch, views] });
    await expect(write(client, "work", KEY)).rejects.toThrow("Call work by its own name.");
    expect(runs).toBe(0);
    const listed = (await client.listTools()).tools.find(({ name }) => name === "work");
    expect(listed._meta).toEqual({ ui: { visibility: ["model"] } });
    expect(await search(client, "work")).toMatchObject([{ call_with: "work" }]);
  });

  test.each([
    ["accept", 1],
    ["decline", 0],
  ])("asks for confirmation: %s", async (action, expected) => {
    let runs = 0;
    const work = tool("write", () => ++runs, { confirm: () => "Sure?" });
    const client = await testClient({ era, tools: [work], features, answer: () => ({ action }) });
    await write(client, "work", KEY).catch(() => {});
    expect(runs).toBe(expected);
  });

  test("runs as a job", async () => {
    const work = tool("write", () => "done", { longRunning: true });
    const client = await testClient({ era, tools: [work], features });
    expect(await write(client, "work", KEY)).toMatchObject({ status: "completed", result: "done" });
  });
});

test("over HTTP, a found tool has one line in the log, under its own name", async () => {
  const { call, logs } = await replica({ tools, features });
  await call({ name: "list_orders" }, { name: "call_read_tool" });
  expect(logs.filter((line) => line.tool)).toMatchObject([{ tool: "list_orders", outcome: "ok" }]);
});
