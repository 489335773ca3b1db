// Schemas that authors write, against the v1 client: it checks results against what is listed.
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { AjvJsonSchemaValidator } from "@modelcontextprotocol/sdk/validation/ajv";
import { expect, it } from "vitest";
import { z as zod3 } from "zod/v3";
import { replica, textOf, tokens, tool, z } from "./support.js";

const AT = "2026-01-31T09:00:00.000Z";
const same = Symbol("same");
const tree = z.object({
  name: z.string(),
  get children() {
    return z.array(tree).optional();
  },
});

async function v1Client(tools) {
  const server = await replica({ tools });
  const fetch = (url, init) =>
    server.fetch(url, { ...init, headers: Object.fromEntries(new Headers(init.headers)) });
  const requestInit = { headers: { authorization: `Bearer ${tokens.ann}` } };
  const client = new Client({ name: "v1", version: "1" });
  await client.connect(
    new StreamableHTTPClientTransport(new URL("http://127.0.0.1:3000/mcp"), { fetch, requestInit }),
  );
  return { client, listed: (await client.listTools()).tools[0] };
}

// The schema, what is sent, what the tool gets, and what is sent back if the tool returns that.
it.each([
  ["date", z.date(), AT, new Date(AT), AT],
  ["coerced date", z.coerce.date(), "2026-01-31T10:00:00+01:00", new Date(AT), AT],
  ["dates in a list", z.array(z.date().min(new Date(0))).optional(), [AT], [new Date(AT)], [AT]],
  ["preprocessed date", z.preprocess((text) => new Date(text), z.date()), AT, new Date(AT), AT],
  [
    "bigint",
    z.bigint().positive(),
    "12345678901234567890",
    12345678901234567890n,
    "12345678901234567890",
  ],
  ["json", z.json(), { a: [[1, { b: null }]] }],
  ["recursion", tree, { name: "a", children: [{ name: "b", children: [] }] }],
  ["class with a dash", z.string().regex(/^[\w-.]+$/), "a-b.c"],
  ["needless escape", z.string().regex(/^a\_b$/), "a_b"], // oxlint-disable-line no-useless-escape
  ["ignored case", z.string().regex(/^[a-f]+$/i), "ABC"],
  ["several lines", z.string().regex(/^b$/m), "a\nb"],
  [
    "two patterns",
    z
      .string()
      .regex(/a/i)
      .regex(/^[\w-.]+$/),
    "A",
  ],
  ["counted units", z.string().regex(/^.{2}$/), "😀"],
  ["url", z.url(), "https://example.com/café"],
  ["email", z.email({ pattern: z.regexes.unicodeEmail }), "zoë@example.com"],
  ["local time", z.iso.datetime({ local: true }), "2026-01-31T09:00"],
  ["minutes only", z.iso.datetime({ precision: -1 }), "2026-01-31T09:00Z"],
  ["time", z.iso.time(), "09:00"],
  ["duration", z.iso.duration(), "PT0.5S"],
  ["uuid", z.uuid(), "6f1f2d5e-8c1a-4b7e-9d3a-2c5b7e9f1a3c"],
  ["multiple", z.number().multipleOf(0.01), 19.99],
  ["trimmed", z.string().trim().max(1).regex(/^a$/), " a ", "a", "a"],
  ["record keys", z.record(z.string().regex(/^[\w-.]+$/i), z.int()), { "A-b": 1 }],
  ["tuple", z.tuple([z.string(), z.int()]), ["a", 1]],
  ["intersection", z.object({ a: z.int() }).and(z.object({ b: z.int() })), { a: 1, b: 2 }],
  [
    "overlapping union",
    z.discriminatedUnion("is", [z.object({ is: z.literal(1) }), z.object({ is: z.literal(2) })]),
    { is: 2 },
  ],
  ["or undefined", z.string().or(z.undefined()), "a"],
  ["tuple with a rest", z.tuple([z.string()], z.int()), ["a", 1, 2]],
  ["endless bounds", z.number().gt(-Infinity).max(Infinity), 1],
  ["record with gaps", z.record(z.enum(["a", "b"]), z.int().optional()), { a: 1 }],
  ["prefault date", z.date().prefault(new Date(AT)), undefined, new Date(AT), AT],
  ["custom", z.custom(() => true), [1]],
  ["template", z.templateLiteral(["id-", z.int()]), "id-4"],
])(
  "%s works in an input and an output",
  async (_, schema, sent, parsed = same, returned = same) => {
    let got;
    const object = z.object({ value: schema });
    const { client, listed } = await v1Client([
      tool("read", (input) => (got = input), { input: object, output: object }),
    ]);
    expect(
      new AjvJsonSchemaValidator().getValidator(listed.inputSchema)({ value: sent }).errorMessage,
    ).toBeUndefined();
    const result = await client.callTool({ name: "work", arguments: { value: sent } });
    expect(result.structuredContent, textOf(result)).toEqual({
      value: returned === same ? sent : returned,
    });
    expect(got).toEqual({ value: parsed === same ? sent : parsed });
    expect(JSON.stringify(listed)).not.toMatch(/\$ref|oneOf|allOf/);
  },
);

it("sends what an output's transform makes, and lists what is portable", async () => {
  const output = z.object({ n: z.string().transform((text) => text.length) });
  const input = z.object({ code: z.string().regex(/^[A-Z]{3}$/), at: z.date().optional() });
  const { client, listed } = await v1Client([
    tool("read", () => ({ n: "four" }), { input, output }),
    tool("read", () => ({ n: "four" }), {
      name: "whole",
      output: output.transform(({ n }) => ({ twice: 2 * n })),
    }),
  ]);
  const call = async (name, args) =>
    (await client.callTool({ name, arguments: args })).structuredContent;
  expect(await call("work", { code: "EUR" })).toEqual({ n: 4 });
  expect(await call("whole", {})).toEqual({ twice: 8 });
  expect(listed.inputSchema.properties).toEqual({
    code: { type: "string", pattern: "^[A-Z]{3}$" },
    at: { type: "string", format: "date-time" },
  });
});

it.each([
  [
    "a transform",
    z
      .string()
      .optional()
      .transform((text) => text?.length),
  ],
  ["an unknown", z.unknown()],
  ["a union", z.string().or(z.undefined())],
])("an output may leave %s undefined", async (_, value) => {
  const output = z.object({ value, id: z.int() });
  const { client, listed } = await v1Client([
    tool("read", () => ({ value: undefined, id: 1 }), { output }),
  ]);
  expect((await client.callTool({ name: "work" })).structuredContent).toEqual({ id: 1 });
  expect(listed.outputSchema.required).toEqual(["id"]);
});

it.each([
  ["input", zod3.string(), "is not a schema of zod 4"],
  ["output", z.string, "is not a schema of zod 4"],
  ["input", z.literal(5n), "has a type that JSON lacks. Write a literal number"],
  ["input", z.instanceof(Date), "has a type that JSON lacks. Write z.date()"],
  ["output", z.instanceof(Uint8Array), "has a type that JSON lacks. Write z.base64()"],
])("an %s that cannot work stops start-up with its field (%#)", async (side, value, problem) => {
  const schema = z.object({ rows: z.array(z.object({ value })) });
  await expect(replica({ tools: [tool("read", () => ({}), { [side]: schema })] })).rejects.toThrow(
    `Tool work: its ${side} "rows.value" ${problem}`,
  );
});

it.each(["01/02/2026", "2026-02-30", "2026-01-31T09:00:00", 5, null])(
  "refuses %j for a date",
  async (at) => {
    const { call } = await replica({
      tools: [tool("read", () => "ran", { input: z.object({ at: z.coerce.date() }) })],
    });
    expect(textOf(await call({ at }))).toContain("at: expected an ISO 8601 date");
  },
);
