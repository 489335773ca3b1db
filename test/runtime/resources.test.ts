import { describe, expect, it } from "vitest";
import { definePrompt, defineResource, eras, replica, testClient, z } from "./support.js";

const described = { description: "For the test." };
const resources = [
  defineResource({
    ...described,
    name: "logo",
    uri: "app://logo",
    mimeType: "image/png",
    read: () => Buffer.from("png"),
  }),
  defineResource({
    ...described,
    name: "broken",
    uri: "app://broken",
    read: () => Promise.reject(new Error("secret")),
  }),
  defineResource({
    ...described,
    name: "page",
    uri: "app://pages/{name}/{number}",
    variables: z.object({ name: z.string().regex(/^[\w ]+$/), number: z.int() }),
    complete: { name: (typed, ctx) => Array.from({ length: 150 }, () => typed + ctx.user) },
    read: ({ name, number }, ctx) =>
      number > 1 ? undefined : `${name} ${number + 1} for ${ctx.user}\x1b[2J`,
  }),
];
const prompts = [
  definePrompt({
    ...described,
    name: "plan",
    input: z.object({ days: z.int().describe("How long") }),
    render: ({ days }, ctx) =>
      days ? `Plan ${days + 1} days for ${ctx.user}` : Promise.reject(new Error("secret")),
  }),
];

describe.each(eras)("resources and prompts (%s)", (era) => {
  const connect = () =>
    testClient({ era, user: "ann", resources, prompts, env: { LOG_LEVEL: "silent" } });

  it("give text and bytes, from decoded and typed variables", async () => {
    const client = await connect();
    const read = async (uri) => (await client.readResource({ uri })).contents[0];
    expect(await read("app://logo")).toEqual({
      uri: "app://logo",
      mimeType: "image/png",
      blob: "cG5n",
    });
    expect((await read("app://pages/a%20b/1")).text).toBe("a b 2 for ann\x1b[2J");
    await expect(read("app://pages/a/2")).rejects.toThrow(/not found/i);
    await expect(read("app://pages/%2e%2e%2fetc/1")).rejects.toThrow("- name: ");
    await expect(read("app://pages/%zz/1")).rejects.toThrow("not a valid escape");
  });

  it("list and render prompts, and complete for the caller", async () => {
    const client = await connect();
    expect((await client.listPrompts()).prompts[0].arguments).toEqual([
      { name: "days", description: "How long", required: true },
    ]);
    const { messages } = await client.getPrompt({ name: "plan", arguments: { days: "2" } });
    expect(messages).toEqual([
      { role: "user", content: { type: "text", text: "Plan 3 days for ann" } },
    ]);
    const ref = { type: "ref/resource", uri: "app://pages/{name}/{number}" };
    const { completion } = await client.complete({ ref, argument: { name: "name", value: "x" } });
    expect(completion).toEqual({ values: Array(100).fill("xann"), total: 150, hasMore: true });
  });

  it("mask and log their errors", async () => {
    const { rpc, logs } = await replica({ resources, prompts });
    const replies = [
      await rpc("resources/read", { uri: "app://broken" }, { era }),
      await rpc("prompts/get", { name: "plan", arguments: { days: "0" } }, { era }),
    ];
    expect(logs).toMatchObject([
      { resource: "broken", user: "ann" },
      { prompt: "plan", user: "ann" },
    ]);
    expect(replies.map(({ error }) => error)).toEqual(
      logs.map(({ error_id }) => ({
        code: -32603,
        message: `Internal error ${error_id}. The server's log has the details.`,
      })),
    );
  });
});

it("stops start-up for a template variable without a schema", async () => {
  const unchecked = { ...resources[0], uri: "app://files/{path}" };
  await expect(replica({ resources: [unchecked] })).rejects.toThrow(
    "Resource logo: {path} needs a schema",
  );
});

it("matches a template whichever of its query's variables are given, and serves long text", async () => {
  const orders = defineResource({
    name: "orders",
    description: "Orders.",
    uri: "shop://orders{?status,limit}",
    variables: z.object({ status: z.string().optional(), limit: z.int().optional() }),
    read: (variables) => (variables.status === "all" ? "x".repeat(180_000) : variables),
  });
  const client = await testClient({ resources: [orders] });
  const read = async (query) =>
    (await client.readResource({ uri: `shop://orders${query}` })).contents[0].text;
  expect(await read("")).toBe("{}");
  expect(await read("?limit=5")).toBe('{"limit":5}');
  expect(await read("?limit=5&status=a%26b")).toBe('{"status":"a&b","limit":5}');
  expect(await read("?status=all")).toHaveLength(180_000);
  await expect(read("?state=open")).rejects.toThrow(/not found/i);

  const small = await testClient({ resources: [orders], env: { MCP_MAX_RESOURCE_CHARS: "10" } });
  await expect(small.readResource({ uri: "shop://orders?status=all" })).rejects.toThrow(
    "MCP_MAX_RESOURCE_CHARS",
  );
});

it("refuses a resource's huge object before it has copied all of it", async () => {
  let copied = 0;
  const row = { toJSON: () => (copied++, "x".repeat(1_000_000)) };
  const read = () => Array.from({ length: 100 }, () => row);
  const resources = [defineResource({ name: "all", description: "All.", uri: "shop://all", read })];
  const { error } = await (
    await replica({ resources })
  ).rpc("resources/read", { uri: "shop://all" });
  expect(error.message).toContain("MCP_MAX_RESOURCE_CHARS");
  expect(copied).toBeLessThan(20);
});
