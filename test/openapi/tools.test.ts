import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { z } from "zod";
import { apiNameFrom, argumentNames, toolNames } from "../../src/openapi/names.js";
import { sampleObject, zodObject } from "../../src/targets/typescript/zod.js";
import { evaluate } from "./serve.js";
import { body, convert, openapi, parameter, ref, string } from "./support.js";

/** The tool of one POST operation, with its input as the zod schema that would be generated. */
async function toolOf(operation, components) {
  const { entries, reasons, api } = await convert(
    openapi({ "/a": { post: operation } }, { components }),
  );
  expect(reasons).toEqual({});
  const { spec, request } = entries[0];
  const input = evaluate(zodObject(spec.input));
  expect(input.safeParse(sampleObject(spec.input)).error).toBeUndefined();
  return { spec, request, api, input, listed: z.toJSONSchema(input, { io: "input" }) };
}
const fieldOf = (schema, schemas) =>
  toolOf(body({ properties: { x: schema }, required: ["x"] }), { schemas });

describe("schemas", () => {
  test.each([
    [{ type: "string", nullable: true }, [null, "a"], [1]],
    [{ type: "string", nullable: false }, ["a"], [null]],
    [{ type: ["integer", "string", "null"] }, [1, "a", null], [1.5]],
    [{ anyOf: [{ type: "boolean" }, { type: "null" }] }, [true, null], ["a"]],
    [
      { type: "number", minimum: 1, exclusiveMinimum: true, maximum: 5, exclusiveMaximum: false },
      [1.5, 5],
      [1, 6],
    ],
    [{ type: "integer", exclusiveMaximum: 0 }, [-1], [0]],
    [{ type: "integer", format: "int64", maximum: 2 ** 63 }, [2 ** 50], ["a"]],
    [
      { type: "string", minLength: 34, maxLength: 34, pattern: "^AC[0-9a-f]{32}$" },
      [`AC${"0".repeat(32)}`],
      ["AC0"],
    ],
    [{ type: "string", pattern: "(?i)\\p{L}+" }, ["é"], [1]],
    [{ type: "string", pattern: "^[a-z]+(-[a-z]+)*$" }, ["a-b"], ["a--b"]],
    [{ enum: ["a", 2, null] }, ["a", 2, null], ["b"]],
    [{ type: "integer", minimum: "1" }, [1], [0]],
    [{ type: "integer", enum: ["1", "2"] }, [2], ["2"]],
    [{ const: "a" }, ["a"], ["b"]],
    [{ type: "array", minItems: 2 }, [[1, "a"]], [[1]]],
    [
      { properties: { nullable: { type: "boolean" } } },
      [{ nullable: true }],
      [null, { nullable: 1 }],
    ],
    [{ additionalProperties: { type: "integer" } }, [{ a: 1 }], [{ a: "b" }]],
    [{ properties: { "@type": string, n: string } }, [{ "@type": "a" }], [{ n: 1 }]],
    [
      { oneOf: [{ properties: { a: string } }, { properties: { b: string } }] },
      [{ a: "1" }, { b: "2" }],
      [1],
    ],
    [
      {
        allOf: [
          { type: "integer", minimum: 3 },
          { minimum: 1, maximum: 4 },
        ],
      },
      [3, 4],
      [2, 5],
    ],
  ])("%j passes valid values on unchanged, and refuses others", async (schema, valid, invalid) => {
    const { input } = await fieldOf(schema);
    for (const x of valid) expect(input.parse({ x })).toEqual({ x });
    for (const x of invalid) expect(input.safeParse({ x }).success).toBe(false);
  });

  test.each([
    "^([a-zA-Z0-9]+\\s?)*$",
    "^(a|a){30}$",
    "\\s+$",
    "^\\d+\\d+$",
    "^(?:(?=.*x).)*$",
    "^((a{999}){999}){999}$",
  ])("the slow pattern %s is told, and left to the API", async (pattern) => {
    const { listed } = await fieldOf({ type: "string", pattern });
    expect(listed.properties.x).toEqual({ type: "string", description: `Pattern: ${pattern}` });
  });

  test("an optional default is listed but not sent, a required one is filled in, a wrong one is dropped", async () => {
    const { input, listed } = await toolOf({
      parameters: [
        parameter(
          "query",
          "limit",
          { type: "integer", default: "20" },
          { description: "How many" },
        ),
        parameter("query", "version", { type: "string", default: "v1" }, { required: true }),
        parameter("query", "wrong", { type: "integer", default: "ten" }),
        parameter("query", "short", { type: "array", items: string, minItems: 1, default: [] }),
      ],
    });
    expect(listed.properties.limit).toMatchObject({ default: 20, description: "How many" });
    expect(listed.properties.wrong).not.toHaveProperty("default");
    expect(listed.properties.short).not.toHaveProperty("default");
    expect(input.parse({})).toEqual({ version: "v1" });
  });

  test("allOf gives the arguments of every part, without read-only ones", async () => {
    const Base = {
      properties: { id: { ...string, readOnly: true }, name: string },
      required: ["id", "name"],
    };
    const { listed } = await toolOf(
      body({ allOf: [ref("Base"), { properties: { tag: string } }] }),
      { schemas: { Base } },
    );
    expect(Object.keys(listed.properties)).toEqual(["name", "tag"]);
    expect(listed.required).toEqual(["name"]);
  });

  test.each([
    [{ type: "array", items: string }, ["a"]],
    [{ type: "object" }, { any: { thing: 1 } }],
    [
      { properties: { a: string }, additionalProperties: true },
      { a: "1", b: 2 },
    ],
    [{ oneOf: [{ properties: { id: string } }, { properties: { slug: string } }] }, { slug: "a" }],
  ])("the body %j is one argument", async (schema, value) => {
    expect((await toolOf(body(schema))).input.parse({ body: value })).toEqual({ body: value });
  });

  test("subtypes that extend the type which lists them keep their own fields", async () => {
    const subtype = (name) => ({
      allOf: [ref("Pet"), { properties: { [name]: string }, required: [name] }],
    });
    const Pet = { properties: { kind: string }, oneOf: [ref("Cat"), ref("Dog")] };
    const { input } = await fieldOf(ref("Pet"), {
      Pet,
      Cat: subtype("purr"),
      Dog: subtype("bark"),
    });
    expect(input.parse({ x: { kind: "dog", bark: "loud" } }).x).toEqual({
      kind: "dog",
      bark: "loud",
    });
    expect(input.safeParse({ x: { kind: "dog" } }).success).toBe(false);
  });

  test("a schema that would expand to 10^30 fields is cut, and still passes deep values on", async () => {
    const level = (n) => ({
      properties: Object.fromEntries([..."abcdefghij"].map((key) => [key, ref(`L${n + 1}`)])),
    });
    const schemas = {
      ...Object.fromEntries(Array.from({ length: 30 }, (_, n) => [`L${n}`, level(n)])),
      L30: string,
    };
    const { input, listed } = await fieldOf(ref("L0"), schemas);
    expect(JSON.stringify(listed).length).toBeLessThan(40_000);
    const x = { a: { b: { c: { d: { e: { f: "deep" } } } } } };
    expect(input.parse({ x })).toEqual({ x });
  });

  test("a long description is cut by bytes, between characters", async () => {
    const { spec } = await toolOf({ deprecated: true, description: "😀".repeat(2000) });
    expect(spec.description).toMatch(/^Deprecated\.\n\n(😀)+…$/u);
    expect(Buffer.byteLength(spec.description)).toBeLessThanOrEqual(1500);
  });
});

describe("names", () => {
  const long = "x".repeat(79);
  const paths = [
    ["/1", { get: { operationId: "a/get" } }],
    ["/2", { get: { operationId: "a.get" } }],
    ["/3", { get: { operationId: `${long}a` }, put: { operationId: `${long}b` } }],
    [
      "/pets/{petId}",
      {
        get: {},
        put: { operationId: "2fa" },
        post: { operationId: "検索" },
        delete: { operationId: "hello" },
      },
    ],
  ];

  test("are unique, and do not depend on the document's order", async () => {
    const { names } = await convert(openapi(Object.fromEntries(paths)), { taken: ["hello"] });
    const reversed = await convert(openapi(Object.fromEntries(paths.toReversed())), {
      taken: ["hello"],
    });
    expect(new Set(names).size).toBe(8);
    expect(reversed.names.toSorted()).toEqual(names.toSorted());
    expect(names.slice(4)).toEqual([
      "get_pets_by_pet_id",
      "put_2fa",
      "post_pets_by_pet_id",
      expect.stringMatching(/^hello_\w{6}$/),
    ]);
  });

  test("arguments get readable aliases", () => {
    const wire = [
      "page[size]",
      "$top",
      "since>",
      "since<",
      "since",
      "id",
      "id",
      "idempotency_key",
      "constructor",
      "a.b",
    ];
    expect(argumentNames(wire.map((name) => ({ name, in: "query" })))).toEqual([
      "page_size",
      "top",
      "since_gt",
      "since_lt",
      "since",
      "id",
      "query_id",
      "query_idempotency_key",
      "query_constructor",
      "a_b",
    ]);
  });

  test("any names become portable and distinct", () => {
    const name = fc.oneof(
      fc.string({ unit: "binary", maxLength: 90, size: "max" }),
      fc.string(),
      fc.constantFrom("a", "A", "a.", "__proto__"),
    );
    const check = (wire) => {
      const aliases = argumentNames(wire.map((each) => ({ name: each, in: "query" })));
      const operations = wire.map((id, n) => ({
        id,
        method: "GET",
        path: `/${n}`,
        key: `GET /${n}`,
      }));
      const tools = [...toolNames(operations, 33, () => false).values()].map((each) => each.name);
      expect(new Set(aliases.filter((alias) => /^[\w-]{1,64}$/.test(alias))).size).toBe(
        wire.length,
      );
      expect(new Set(tools.filter((tool) => /^[a-z][a-z0-9_]{0,32}$/.test(tool))).size).toBe(
        wire.length,
      );
    };
    fc.assert(fc.property(fc.array(name), check), { seed: 1 });
  });

  test.each([
    ["Swagger Petstore API v2", "petstore"],
    ["Twilio - Api", "twilio"],
    ["MCP Auth", "auth"],
    ["宠物", "upstream"],
  ])("the API %s is called %s", (title, name) => expect(apiNameFrom(title)).toBe(name));
});

describe("credentials", () => {
  const securitySchemes = {
    key: { type: "apiKey", in: "query", name: "k" },
    oauth: { type: "oauth2" },
  };

  test.each([
    ["a scheme's own parameter", [{ key: [] }], parameter("query", "k"), [["query_k"]]],
    [
      "an Authorization header",
      [{ oauth: [] }],
      parameter("header", "authorization"),
      [["bearer"]],
    ],
    [
      "a required token",
      [{ oauth: [] }],
      parameter("header", "token", string, { required: true }),
      [["bearer", "header_token"]],
    ],
    [
      "an optional token",
      [{ oauth: [] }],
      parameter("query", "token", string, { description: "Authentication token" }),
      [["bearer"]],
    ],
    [
      "an optional key with no scheme",
      [],
      parameter("header", "X-API-Key"),
      [["header_api_key"], []],
    ],
  ])("%s is no argument", async (_, security, declared, auth) => {
    const { spec, request } = await toolOf(
      { security, parameters: [declared] },
      { securitySchemes },
    );
    expect(spec.input).toEqual([]);
    expect(request.auth).toEqual(auth);
  });

  test("a page's token stays an argument", async () => {
    const parameters = [parameter("query", "token", string, { description: "From the last page" })];
    expect(Object.keys((await toolOf({ parameters })).listed.properties)).toEqual(["token"]);
  });

  test("anonymous access is the last resort", async () => {
    const { request } = await toolOf({ security: [{}, { key: [] }] }, { securitySchemes });
    expect(request.auth).toEqual([["query_k"], []]);
  });
});
