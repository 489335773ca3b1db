// What the model gives is sent or refused, and secrets are not the model's to give.
import { describe, expect, test } from "vitest";
import { serve } from "./serve.js";
import { body, parameter, ref, string } from "./support.js";

const FORM = "application/x-www-form-urlencoded";
const object = (properties, more) => ({ type: "object", properties, ...more });
const field = (schema, schemas) => serve(body(object({ x: schema })), { components: { schemas } });
const [a, b, c] = ["a", "b", "c"].map((key) => object({ [key]: string }));

describe("keys", () => {
  const schemas = {
    Pet: object({ kind: string }, { discriminator: { propertyName: "kind" } }),
    Cat: { allOf: [ref("Pet"), a] },
    Tree: object({ kind: string }, { oneOf: [ref("Leaf"), ref("Fork")] }),
    Leaf: { allOf: [ref("Tree"), a] },
    Fork: { allOf: [ref("Tree"), object({ next: { allOf: [ref("Tree")] } })] },
  };
  const conditional = JSON.parse('{"if":{"required":["a"]},"then":{"properties":{"b":{}}}}');

  test.each([
    [{ type: "object" }, { any: { thing: 1 } }],
    [
      { ...a, additionalProperties: true },
      { a: "1", z: 2 },
    ],
    [{ ...a, unevaluatedProperties: string }, { z: "2" }],
    [{ ...a, patternProperties: { "^x-": {} }, additionalProperties: false }, { "x-z": 2 }],
    [{ allOf: [{ additionalProperties: true }, a] }, { z: 2 }],
    [{ oneOf: [a, b] }, { b: "1" }],
    [{ oneOf: [a, { ...b, additionalProperties: true }] }, { z: 2 }],
    [{ oneOf: [object({ m: a }), object({ m: b })] }, { m: { b: "1" } }],
    [{ anyOf: [a, b] }, { a: "1", b: "2" }],
    [{ allOf: [{ oneOf: [a, b] }, { oneOf: [c, object({ d: string })] }] }, { a: "1", c: "2" }],
    [
      { oneOf: [a, b], discriminator: { propertyName: "kind" } },
      { kind: "b", b: "1" },
    ],
    [{ ...a, oneOf: [{ required: ["a"] }, { required: ["b"] }] }, { b: "1" }],
    [
      { ...a, ...conditional },
      { a: "1", b: "2" },
    ],
    [
      { ...a, dependentSchemas: { a: b } },
      { a: "1", b: "2" },
    ],
    [object({ "@type": string }), { "@type": "1" }],
    [ref("Pet"), { kind: "cat", a: "1" }],
    [ref("Tree"), { next: { next: { next: { a: "1" } } } }],
  ])("%j sends %j whole", async (schema, x) => {
    const { sent } = await field(schema, schemas);
    expect(JSON.parse((await sent({ x })).text)).toEqual({ x });
  });

  test.each([
    [{ oneOf: [a, b] }],
    [{ anyOf: [a, b] }],
    [{ oneOf: [{ type: "array", items: a }, a] }],
    [object({ a: string, "@type": string })],
  ])("%j refuses another key", async (schema) => {
    const { call, remote } = await field(schema, schemas);
    expect(await call({ x: { a: "1", color: "red" } })).toMatchObject({ isError: true });
    expect(remote.requests).toEqual([]);
  });

  test.each([a, { allOf: [a, b] }, ref("Cat"), { ...a, ...conditional }])(
    "%j is listed as taking no other keys",
    async (schema) => {
      const { x } = (await field(schema, schemas)).listed;
      expect(x.properties).toHaveProperty("a");
      expect(x.additionalProperties).toBeFalsy();
    },
  );

  test("a form that takes other fields gets them, and no parameter with them", async () => {
    const { sent, call } = await serve({
      parameters: [parameter("query", "q")],
      ...body(object({ "a.b": string }, { additionalProperties: true }), FORM),
    });
    expect(await sent({ q: "1", a_b: "2", color: "red" })).toMatchObject({
      url: "/v1/a?q=1",
      text: "a.b=2&color=red",
    });
    expect((await call({ a_b: "2", "a.b": "3" })).text).toContain("Leave it out");
  });
});

describe("integers past 2^53", () => {
  const id = "1234567890123456789";
  const int64 = { type: "integer", format: "int64" };

  test.each([int64, { type: "integer" }, { type: "integer", maximum: 2 ** 63 }])(
    "%j is sent exactly, wherever it stands",
    async (schema) => {
      const parameters = [
        ...["path", "query", "header"].map((place) => parameter(place, place, schema)),
        { name: "j", in: "query", content: { "application/json": { schema } } },
      ];
      const nested = object({ list: { type: "array", items: schema } });
      const { sent } = await serve(
        { parameters, ...body(object({ id: schema, nested })) },
        { at: "post /{path}" },
      );
      const list = [`-${id}`, 7, "8"];
      expect(
        await sent({ path: id, query: id, header: id, j: id, id, nested: { list } }),
      ).toMatchObject({
        url: `/v1/${id}?query=${id}&j=${id}`,
        headers: { header: id },
        text: `{"id":${id},"nested":{"list":[-${id},7,8]}}`,
      });
    },
  );

  test("the list says so for an int64, and bounds hold for digits too", async () => {
    const { listed, call } = await serve(
      body(object({ id: { ...int64, minimum: 1, default: 5 }, n: { type: "integer" } })),
    );
    expect(listed).toMatchObject({
      id: { anyOf: [{ type: "integer", minimum: 1 }, { type: "string" }], default: 5 },
      n: { type: "integer" },
    });
    for (const wrong of [`-${id}`, "1e30", "1,2", ""]) {
      expect((await call({ id: wrong })).text).toContain("Correct these arguments");
    }
  });

  test.each([
    [{ oneOf: [int64, string] }, `"${id}"`],
    [{ type: "string", format: "int64" }, `"${id}"`],
    [{ type: "integer", enum: [Number(id)] }, id],
  ])("%j sends %s", async (schema, written) => {
    expect((await (await field(schema)).sent({ x: id })).text).toBe(`{"x":${written}}`);
  });
});

test.each([
  [{ format: "int32" }, 2, "7", "7"],
  [{ format: "double" }, 2.5, "7.5", "7.5"],
  [{ minimum: 1 }, 2, "7", "7"],
  [{ format: "date" }, "2030-01-31", "7", '"7"'],
  [{}, 2, "7", '"7"'],
])("%j, with no type, takes %j, and sends the text %j as %s", async (schema, q, x, json) => {
  const parameters = [parameter("query", "q", schema)];
  const { sent } = await serve({ parameters, ...body(object({ x: schema })) });
  expect(await sent({ q, x })).toMatchObject({ url: `/v1/a?q=${q}`, text: `{"x":${json}}` });
});

test.each([
  [string, {}, "a/b:c,d", "q=a/b:c,d"],
  [string, {}, "a&admin=1;b+c#d é%2F%", "q=a%26admin%3D1%3Bb%2Bc%23d%20%C3%A9%2F%25"],
  [{ type: "array", items: string }, { explode: false }, ["a/b", "c,d"], "q=a/b,c%2Cd"],
  [a, { style: "deepObject" }, { a: "x:y" }, "q%5Ba%5D=x:y"],
])("with allowReserved, %j %j sends %j as %s", async (schema, style, q, written) => {
  const declared = { ...style, allowReserved: true };
  const inQuery = await serve({ parameters: [parameter("query", "q", schema, declared)] });
  expect((await inQuery.sent({ q })).url).toBe(`/v1/a?${written}`);
  const inForm = await serve(body(object({ q: schema }), FORM, { q: declared }));
  expect((await inForm.sent({ q })).text).toBe(written);
});

test("a cookie in the cookie style is not encoded, and cannot add another", async () => {
  const cookie = (name, schema) => parameter("cookie", name, schema, { style: "cookie" });
  const { sent, call } = await serve({
    parameters: [cookie("id", string), cookie("more", { type: "object" })],
  });
  expect((await sent({ id: "a/b=%20", more: { R: 1, G: 2 } })).headers.cookie).toBe(
    "id=a/b=%20; R=1; G=2",
  );
  for (const args of [{ id: "a; admin=1" }, { more: { "id=1": 2 } }, { more: { id: 2 } }]) {
    expect(await call(args)).toMatchObject({ isError: true });
  }
});

test("a whole query is sent as its fields, and an XML parameter as the model writes it", async () => {
  const inContent = (place, type) => ({
    parameters: [{ name: "q", in: place, content: { [type]: { schema: a } } }],
  });
  expect((await (await serve(inContent("querystring", FORM))).sent({ q: { a: "1" } })).url).toBe(
    "/v1/a?a=1",
  );
  expect((await (await serve(inContent("query", "text/xml"))).sent({ q: "<a/>" })).url).toBe(
    "/v1/a?q=%3Ca%2F%3E",
  );
});

const multipart = (media) => ({ requestBody: { content: { "multipart/form-data": media } } });
test.each([
  [
    { parameters: [{ name: "q", in: "querystring", content: { [FORM]: { schema: string } } }] },
    "not a form",
  ],
  [
    {
      parameters: [
        {
          name: "q",
          in: "querystring",
          content: { [FORM]: { encoding: { a: { explode: false } } } },
        },
      ],
    },
    "encoding",
  ],
  [multipart({ schema: { type: "array" }, prefixEncoding: [{}] }), "by position"],
  [
    multipart({ schema: a, encoding: { a: { headers: { "X-Sum": { required: true } } } } }),
    "X-Sum",
  ],
])("what cannot be sent rightly is refused: %#", async (operation, reason) => {
  await expect(serve(operation)).rejects.toThrow(reason);
});

test("a scheme may be named by a reference", async () => {
  const components = { securitySchemes: { b: { type: "http", scheme: "bearer" } } };
  const operation = { security: [{ "#/components/securitySchemes/b": [] }] };
  const { sent } = await serve(operation, { components, env: { PETS_TOKEN: "t" } });
  expect((await sent()).headers.authorization).toBe("Bearer t");
});

describe("a scheme that no operation asks for", () => {
  const bearer = { type: "http", scheme: "bearer" };
  const key = { type: "apiKey", in: "header", name: "X-Key" };
  const components = { securitySchemes: { bearer, key } };
  const both = { PETS_TOKEN: "t", PETS_KEY: "k" };

  test.each([
    [{}, {}, {}, [undefined, undefined]],
    [{}, {}, { PETS_TOKEN: "t" }, ["Bearer t", undefined]],
    [{}, {}, both, ["Bearer t", "k"]],
    [{ security: [] }, {}, both, [undefined, undefined]],
    [{}, { security: [] }, both, [undefined, undefined]],
  ])("in %j of %j, with %j, sends %j", async (operation, root, env, values) => {
    const { headers } = await (await serve(operation, { ...root, components, env })).sent();
    expect([headers.authorization, headers["x-key"]]).toEqual(values);
  });
});

describe("secrets", () => {
  const secret = "the-real-secret";
  const login = object({ id: string, client_secret: string }, { required: ["client_secret"] });
  const secured = {
    security: [{ key: [] }],
    components: { securitySchemes: { key: { type: "apiKey", in: "header", name: "X-API-Key" } } },
  };

  test.each(["application/json", FORM, "multipart/form-data"])(
    "a client_secret in %s is a setting",
    async (type) => {
      const env = { PETS_CLIENT_SECRET: secret };
      const { listed, sent, call, remote } = await serve(body(login, type), { env });
      expect(Object.keys(listed)).toEqual(["id"]);
      expect((await sent({ id: "1" })).text).toContain(secret);
      remote.answer = (_, response) => response.end(`Hello ${secret}`);
      expect((await call()).text).toBe("Hello [hidden]");
    },
  );

  const filled = { id: "1", client_secret: secret };
  const env = { PETS_X_CLIENT_SECRET: secret, PETS_CLIENT_SECRET: secret };
  test.each([
    [login, { x: { id: "1" } }, { x: filled }],
    [login, {}, {}],
    [{ type: "array", items: login }, { x: [{ id: "1" }] }, { x: [filled] }],
    [{ oneOf: [a, login] }, { x: { id: "1" } }, { x: filled }],
    [{ oneOf: [a, login] }, { x: { a: "1" } }, { x: { a: "1" } }],
    [object({ clientSecret: string }), {}, { x: { clientSecret: secret } }],
    [object({ api_key: string }), {}, {}],
  ])("nested in %j, %j sends %j", async (x, args, json) => {
    const { listed, sent } = await serve(body(object({ x, y: string })), { env });
    expect(JSON.stringify(listed)).not.toMatch(/secret|api_key/i);
    expect(JSON.parse((await sent(args)).text)).toEqual(json);
  });

  test.each([
    ["/v6/{api_key}/rates", string, "PETS_API_KEY"],
    ["/bot{token}/me", { ...string, description: "The bot token" }, "PETS_TOKEN"],
  ])("in %s it is a setting too", async (path, schema, setting) => {
    const parameters = [parameter("path", /\{(.*)\}/.exec(path)[1], schema)];
    const { listed, sent } = await serve(
      { parameters },
      { at: `get ${path}`, env: { [setting]: secret } },
    );
    expect(listed).toEqual({});
    expect((await sent()).url).toBe(`/v1${path.replace(/\{.*\}/, secret)}`);
  });

  test("without the setting, nothing is sent", async () => {
    const { call, remote } = await serve(body(login));
    expect((await call()).text).toContain("must set PETS_CLIENT_SECRET");
    expect(remote.requests).toEqual([]);
  });

  test("the API's own key is not sent as another service's", async () => {
    const env = { PETS_API_KEY: "our-own-key", PETS_BODY_API_KEY: secret };
    const { sent } = await serve(body(object({ api_key: string })), { ...secured, env });
    expect((await sent()).text).toBe(`{"api_key":"${secret}"}`);
  });

  test.each([
    ["post /users", { password: string, secret: string, page_token: string, token: string }],
    [
      "post /charges",
      { authorization: string, api_key: { type: "boolean" }, access_token: string },
    ],
    ["patch /connections", { client_secret: string }],
    ["post /api-keys/revoke", { api_key: string }],
  ])("the fields of %s stay arguments", async (at, properties) => {
    const { listed } = await serve(body(object(properties)), { ...secured, at });
    expect(Object.keys(listed)).toEqual(Object.keys(properties));
  });

  test("so does the token that an operation revokes, also with no scheme", async () => {
    const operation = body(object({ access_token: string, client_secret: string }));
    const { listed } = await serve(operation, { at: "delete /applications/token" });
    expect(Object.keys(listed)).toEqual(["access_token"]);
  });

  test.each(["/api-keys/{api_key}", "/invites/{token}"])("so does the one in %s", async (path) => {
    expect(Object.keys((await serve({}, { at: `delete ${path}` })).listed)).toHaveLength(1);
  });
});
