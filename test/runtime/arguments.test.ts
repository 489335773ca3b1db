// What the model asked for is what runs.
import { describe, expect, it } from "vitest";
import {
  defineHandle,
  definePrompt,
  eras,
  replica,
  testClient,
  textOf,
  tool,
  z,
} from "./support.js";
import { message } from "./wire.js";

/** What the tool got, or the refusal. */
async function got(input, args) {
  let value;
  const { call } = await replica({
    tools: [tool("read", (given) => void (value = given), { input })],
  });
  const result = await call(args);
  expect(result.isError ? value : undefined).toBeUndefined();
  return result.isError ? textOf(result) : value;
}

const refund = z.object({ charge: z.string(), amount: z.int().optional() });
const line = z.object({ amount: z.int().optional() });
const tree = z.object({
  amount: z.int().optional(),
  get child() {
    return tree.optional();
  },
});

describe("an undeclared key", () => {
  it.each([
    ["an object", line, { amout: 5 }],
    ["a list", z.array(line), [{}, { amout: 5 }]],
    ["a tuple", z.tuple([line]), [{ amout: 5 }]],
    ["a record", z.record(z.string(), line), { any: { amout: 5 } }],
    ["wrappers", line.nullable().default({}).readonly(), { amout: 5 }],
    ["a catch", line.catch({}), { amout: 5 }],
    ["a refinement", line.refine(() => true), { amout: 5 }],
    ["a transform", line.transform(() => 1), { amout: 5 }],
    ["a preprocess", z.preprocess((value) => value, line), { amout: 5 }],
    ["a lazy schema", z.lazy(() => line), { amout: 5 }],
    ["a recursion", tree, { child: { child: { amout: 5 } } }],
    ["a union", z.union([z.string(), z.object({ id: z.int() }), line]), { amout: 5 }],
    [
      "a tagged union",
      z.discriminatedUnion("is", [
        line.extend({ is: z.literal("a") }),
        z.object({ is: z.literal("b") }),
      ]),
      { is: "a", amout: 5 },
    ],
    ["an intersection", line.and(z.object({})), { amout: 5 }],
    ["an open object", z.looseObject({ line }), { other: 1, line: { amout: 5 } }],
    ["JSON text", line, '{"amout":5}'],
  ])("is refused inside %s, with the nearest one", async (_, schema, value) => {
    expect(await got(z.object({ value: schema }), { value })).toContain(
      '"amout" is not a declared argument. The nearest is "amount".',
    );
  });

  it("is refused at the top, also by a tool without arguments, and as __proto__", async () => {
    const search = z.object({ status: z.string().optional(), limit: z.int().optional() });
    expect(await got(search, { state: "cancelled" })).toContain('The nearest is "status"');
    expect(await got(undefined, { state: 1 })).toContain("not a declared argument");
    const any = z.object({ map: z.record(z.string(), z.int()) });
    expect(await got(any, JSON.parse('{"map":{"__proto__":1}}'))).toContain("__proto__");
  });

  it.each([
    [z.looseObject({}), { a: { b: 1 } }],
    [z.object({}).catchall(z.int()), { a: 1 }],
    [
      z.object({ v: z.union([z.object({ a: z.int() }), z.object({ a: z.int(), b: z.int() })]) }),
      { v: { a: 1, b: 2 } },
    ],
    [
      z
        .object({ o: z.object({ a: z.int() }) })
        .and(z.object({ o: z.object({ b: z.int() }), c: z.int() })),
      { o: { a: 1, b: 2 }, c: 3 },
    ],
    [z.object({ random_string: z.string() }), { random_string: "mine" }],
  ])("arrives where the schema has a place for it (%#)", async (schema, args) => {
    expect(await got(schema, args)).toEqual(args);
  });
});

describe("a number", () => {
  async function sent(literal) {
    const input = z.object({
      n: z.number().optional(),
      any: z.unknown().optional(),
      list: z.array(z.number()).optional(),
    });
    const { rpc } = await replica({ tools: [tool("read", (given) => given, { input })] });
    const body = JSON.stringify(message("tools/call", { name: "work", arguments: "ARGS" }));
    return textOf(
      (await rpc("tools/call", { name: "work" }, { body: body.replace('"ARGS"', literal) })).result,
    );
  }

  it.each([
    '{"n":1000000000000000000000001}',
    '{"n":1.2345678901234568e24}',
    '{"n":1e400}',
    '{"any":{"ids":[1234567890123456789]}}',
    '{"list":"[9007199254740993]"}',
  ])("past 2^53 is refused: %s", async (literal) => {
    expect(await sent(literal)).toContain("Send it as a string");
  });

  it.each([
    ['{"n":6.022e23}', { n: 6.022e23 }],
    ['{"n":"1000000000000000000"}', { n: 1e18 }],
    [
      '{"any":"1000000000000000000000001 \\" 1000000000000000000000001"}',
      { any: '1000000000000000000000001 " 1000000000000000000000001' },
    ],
  ])("that is exact arrives: %s", async (literal, value) => {
    expect(JSON.parse(await sent(literal))).toEqual(value);
  });
});

it("takes null as absent where a value is optional and cannot be null", async () => {
  const inner = z.object({ is: z.literal("a"), n: z.int().optional() });
  const input = z.object({
    limit: z.int().optional(),
    page: z.int().default(1),
    coerced: z.coerce.number().optional(),
    note: z.string().nullish(),
    any: z.unknown().optional(),
    list: z.array(z.discriminatedUnion("is", [inner, z.object({ is: z.literal("b") })])),
  });
  const args = {
    limit: null,
    page: null,
    coerced: null,
    note: null,
    any: null,
    list: [{ is: "a", n: null }],
  };
  expect(await got(input, args)).toStrictEqual({
    page: 1,
    note: null,
    any: null,
    list: [{ is: "a" }],
  });
  expect(await got(refund, { charge: null })).toContain("charge: Invalid input");
});

it("does not reset a default inside an object that a handle's update gives in part", async () => {
  const ship = z.object({ city: z.string().default("Oslo"), fast: z.boolean() });
  const schema = z.object({ ship: ship.optional(), tree: tree.optional() });
  defineHandle({ name: "parcel", schema, idleSeconds: 60, createdBy: "create" });
  const whole = { ship: { city: "Rome", fast: true }, tree: { child: {} } };
  expect(await got(schema.partial(), { ship: { fast: true } })).toContain("ship.city");
  expect(await got(schema.partial(), whole)).toEqual(whole);
  expect(await got(schema, { ship: { fast: true } })).toEqual({
    ship: { city: "Oslo", fast: true },
  });
});

it("does not let a coerced number round an id that is sent as text", async () => {
  const input = z.object({ id: z.coerce.number() });
  expect(await got(input, { id: "9007199254740993" })).toContain("beyond 2^53");
  expect(await got(input, { id: "007" })).toEqual({ id: 7 });
});

it("names idempotency_key as the nearest to a misspelling of it", async () => {
  const { call } = await replica({ tools: [tool("write", () => "done", { input: refund })] });
  const args = { charge: "c", idempotency_key: undefined, idempotencyKey: "first-try" };
  expect(textOf(await call(args))).toContain('The nearest is "idempotency_key"');
});

it("leaves a handle's field as it is when an update does not name it", async () => {
  const schema = z.object({
    note: z.string(),
    qty: z.int().min(1).default(1).describe("How many"),
  });
  const cart = defineHandle({ name: "cart", schema, idleSeconds: 60, createdBy: "create" });
  const update = ({ id, ...changes }, ctx) =>
    cart.update(ctx, id, (value) => ({ ...value, ...changes }));
  const client = await testClient({
    tools: [
      tool("idempotent", (value, ctx) => cart.create(ctx, value), {
        name: "create",
        input: schema,
      }),
      tool("idempotent", update, {
        input: schema.partial().extend({ id: cart.id }),
        output: schema,
      }),
    ],
  });
  const id = await client.call("create", { note: "a", qty: 7 });
  expect(await client.call("work", { id, note: "b" })).toEqual({ note: "b", qty: 7 });
  expect(await client.call("work", { id, qty: 2 })).toEqual({ note: "b", qty: 2 });
  await expect(client.call("work", { id, qty: 0 })).rejects.toThrow("qty");
  expect(await client.call("work", { id: await client.call("create", { note: "c" }) })).toEqual({
    note: "c",
    qty: 1,
  });
  const [create, work] = (await client.listTools()).tools;
  expect([create, work].map(({ inputSchema }) => inputSchema.properties.qty.default)).toEqual([
    1,
    undefined,
  ]);
});

describe.each(eras)("a request of the wrong shape (%s)", (era) => {
  it.each([
    [
      "tools/call",
      { name: "work", arguments: "{}" },
      "params.arguments must be an object, but is a string.",
    ],
    [
      "tools/call",
      { name: "work", arguments: [] },
      "params.arguments must be an object, but is an array.",
    ],
    [
      "prompts/get",
      { name: "ask", arguments: { a: 1, b: true } },
      "params.arguments.a must be a string, but is a number. params.arguments.b must be a string, but is a boolean.",
    ],
    ["prompts/get", {}, "params.name must be a string, but is missing."],
    ["tools/list", { cursor: 1 }, "params.cursor must be a string, but is a number."],
    [
      "completion/complete",
      { ref: {}, argument: { name: "a", value: "" } },
      "params.ref is not valid.",
    ],
  ])("is refused in plain words: %s %j", async (method, params, words) => {
    const prompts = [definePrompt({ name: "ask", description: "Asks.", render: () => "Why?" })];
    const { rpc } = await replica({ tools: [tool("read", () => "done")], prompts });
    const { error } = await rpc(method, params, { era });
    expect(error).toEqual({ code: -32602, message: `Invalid ${method} request: ${words}` });
  });
});
