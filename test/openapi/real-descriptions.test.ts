// Small cases of what GitHub's, Discord's and Stripe's descriptions need.
import { describe, expect, test } from "vitest";
import { additionsFrom } from "../../src/openapi/additions.js";
import { readable } from "../../src/openapi/html.js";
import { apiNameFrom } from "../../src/openapi/names.js";
import { serve } from "./serve.js";
import { body, convert, openapi, parameter, string } from "./support.js";

describe("what the importer's user adds", () => {
  const additions = additionsFrom(["bearer"], ["X-Version: 2: b", "Idempotency-Key"]);

  test("goes with every request, and a key only with a change", async () => {
    const env = { PETS_TOKEN: "secret-token-1" };
    const write = await serve(
      { parameters: [parameter("header", "x-version")] },
      { additions, env },
    );
    expect(write.listed).toEqual({});
    const [first, second] = [(await write.sent()).headers, (await write.sent()).headers];
    expect(first).toMatchObject({ authorization: "Bearer secret-token-1", "x-version": "2: b" });
    expect(first["idempotency-key"]).toMatch(/^[\da-f-]{36}$/);
    expect(second["idempotency-key"]).not.toBe(first["idempotency-key"]);
    const read = await serve({}, { at: "get /a", additions, env });
    expect((await read.sent()).headers).not.toHaveProperty("idempotency-key");
  });

  test("a credential that is not set is named, and nothing is sent", async () => {
    const { call, remote } = await serve({}, { additions });
    expect((await call()).text).toContain("PETS_TOKEN");
    expect(remote.requests).toEqual([]);
  });

  test.each([
    [["ghp_hunter2"], [], "--credential takes"],
    [[], ["Authorization: Bearer hunter2"], "--credential bearer"],
    [[], ["X-Upstream: Bearer hunter2"], "--credential header:X-Upstream"],
    [[], ["DD-APPLICATION-KEY: hunter2"], "--credential header:DD-APPLICATION-KEY"],
    [[], ["X-Auth: hunter2"], "--credential header:X-Auth"],
    [["bearer", "basic"], [], "Authorization"],
    [["header:authorization", "bearer"], [], "Authorization"],
    [[], ["Idempotency-Key: hunter2"], "without a value"],
    [[], ["X-A: hunter2\r\nX-B: b"], "in ASCII"],
  ])("%j %j is refused without repeating it", (credentials, headers, message) => {
    expect(() => additionsFrom(credentials, headers)).toThrow(message);
    expect(() => additionsFrom(credentials, headers)).not.toThrow("hunter2");
  });
});

describe("a large reply", () => {
  const items = Array.from({ length: 30 }, (_, id) => ({
    id,
    user: { login: `u${id}`, bio: "b" },
    body: 'é"'.repeat(4000),
  }));
  async function replyTo(json, args) {
    const { call, remote } = await serve({}, { at: "get /a" });
    remote.answer = (_, response) => response.end(json);
    const { content } = await call(args);
    return { json: content[0].text, note: content[1]?.text };
  }

  test("is cut between items, keeps its cursor, and says what is left out", async () => {
    const { json, note } = await replyTo(JSON.stringify({ data: items, next: "c2" }));
    expect(JSON.parse(json)).toEqual({ data: items.slice(0, 2), next: "c2" });
    expect(note).toMatch(/items 3 to 30 of "data".*response_fields.*data\.id, data\.user/s);
  });

  test("comes whole with the fields that the model picks", async () => {
    const { json, note } = await replyTo(JSON.stringify(items), {
      response_fields: ["id", "user.login", "titel"],
    });
    expect(JSON.parse(json)).toEqual(items.map(({ id }) => ({ id, user: { login: `u${id}` } })));
    expect(note).toContain("no field titel");
  });

  test("names the fields beside a wrong one first, and takes a star for all of them", async () => {
    const json = JSON.stringify(items);
    const { note } = await replyTo(json, { response_fields: ["id", "user.name"] });
    expect(note).toContain("Its fields are: user.login, user.bio, id, user, body.");
    const all = await replyTo(json, { response_fields: ["user.*"] });
    expect(JSON.parse(all.json)).toEqual(items.map(({ user }) => ({ user })));
  });

  test("names its own fields before those of a wide list", async () => {
    const wide = Object.fromEntries(Array.from({ length: 300 }, (_, n) => [`field_${n}`, n]));
    const json = JSON.stringify({ labels: [wide], merge_commit_message: "a" });
    const { note } = await replyTo(json, { response_fields: ["titel"] });
    expect(note).toContain("Its fields are: labels, merge_commit_message, labels.field_0");
  });

  test.each([
    [[], "ask for it alone"],
    [["id", "body"], "ask for it alone"],
    [["body"], "No more of this field fits"],
  ])("of one record, picked by %j, advises what can help", async (response_fields, advice) => {
    const json = JSON.stringify({ id: 1, body: "a".repeat(65_000) });
    const { note } = await replyTo(json, { response_fields });
    expect(note).toContain(advice);
    expect(note).not.toContain("page");
  });

  test("is cut between items that hold invisible characters too", async () => {
    const odd = items.map((item) => ({ ...item, title: "a\u202e\u0085\u{e0041}\x7f\x1b" }));
    const { json } = await replyTo(JSON.stringify(odd));
    expect(JSON.parse(json).map(({ body }) => body)).toEqual([items[0].body, items[1].body]);
  });

  test("of JSON lines is cut between lines, however few fit", async () => {
    const lines = [{ id: 1 }, { id: 2, body: "a".repeat(50_000) }].map((each) =>
      JSON.stringify(each),
    );
    expect((await replyTo(lines.join("\n"))).json).toBe('{"id":1}\n');
  });

  test("keeps a large id exact", async () => {
    const { json } = await replyTo('{"id":1234567890123456789,"a":1}', { response_fields: ["id"] });
    expect(json).toBe('{"id":1234567890123456789}');
  });
});

test("a body offered as JSON and as multipart takes files, and is JSON without one", async () => {
  const file = { type: "string", contentEncoding: "binary" };
  const content = {
    "application/json": { schema: { properties: { content: string } } },
    "multipart/form-data": { schema: { properties: { content: string, "files[0]": file } } },
  };
  const { sent } = await serve({ requestBody: { content } });
  expect((await sent({ content: "hi" })).text).toBe('{"content":"hi"}');
  const { headers, body } = await sent({
    content: "hi",
    files_0: { base64: "AP8=", filename: "a.png" },
  });
  const form = await new Response(body, { headers }).formData();
  expect([form.get("content"), form.get("files[0]").name]).toEqual(["hi", "a.png"]);
  expect([...new Uint8Array(await form.get("files[0]").arrayBuffer())]).toEqual([0, 255]);
});

describe("beside a file", () => {
  const fields = {
    content: string,
    embeds: { type: "array", items: { properties: { title: string } } },
  };
  const upload = { "files[0]": { type: "string", contentEncoding: "binary" } };
  const discord = { servers: [{ url: "https://discord.com/api/v10" }] };
  const message = { content: "hi", embeds: [{ title: "a" }] };

  /** The mock's address replaces the document's server. */
  async function formOf(args, more, inForm = fields) {
    const content = {
      "application/json": { schema: { properties: fields } },
      "multipart/form-data": { schema: { properties: { ...inForm, ...upload } } },
    };
    const { sent } = await serve({ requestBody: { content } }, more);
    const { headers, body } = await sent({ ...args, files_0: { text: "a", filename: "a.txt" } });
    return Object.fromEntries(await new Response(body, { headers }).formData());
  }
  const files = { "files[0]": expect.objectContaining({ name: "a.txt" }) };

  test("Discord gets lists and objects in payload_json", async () => {
    expect(await formOf(message, discord)).toEqual({
      payload_json: JSON.stringify(message),
      ...files,
    });
    expect(await formOf({ content: "hi" }, discord)).toEqual({ content: "hi", ...files });
  });

  test("another API gets the parts that its document declares", async () => {
    expect(await formOf(message)).toEqual({ content: "hi", embeds: '{"title":"a"}', ...files });
  });
});

test("a path value may be empty only where the document says so", async () => {
  const operation = (more) => ({
    parameters: [parameter("path", "path", string, { required: true, ...more })],
  });
  const root = await serve(operation({ "x-multi-segment": true }), { at: "get /files/{path}" });
  expect((await root.sent({ path: "" })).url).toBe("/v1/files/");
  const all = await serve(operation({ "x-multi-segment": true }), { at: "delete /files/{path}" });
  expect((await all.call({ path: "" })).text).toContain("must not be empty");
});

test("long names keep the end in which they differ", async () => {
  const id = (end) => ({
    get: { operationId: `actions/list-selected-repositories-enabled-for-${end}` },
  });
  const { names } = await convert(openapi({ "/a": id("team"), "/b": id("user") }));
  expect(names).toEqual([
    expect.stringMatching(/^actions_.*_team$/),
    expect.stringMatching(/_user$/),
  ]);
});

test.each([
  ["GitHub's official OpenAPI spec + Octokit extension", "github"],
  ["GitHub v3 REST API", "github"],
  ["Discord HTTP API (Preview)", "discord"],
  ["WeatherAPI", "weather"],
])("%s is the API %s", (title, name) => expect(apiNameFrom(title)).toBe(name));

test.each([
  [
    '<p>Use <code>a</code> &amp; <a href="https://example.com">b</a>.</p>',
    "Use `a` & [b](https://example.com).",
  ],
  ["As <owner>/<repo>, or `<p>a</p>`", "As <owner>/<repo>, or `<p>a</p>`"],
])("the description %s reads %s", (html, text) => expect(readable(html).trim()).toBe(text));

test("an undeclared key is refused at any depth, and an open object keeps its own", async () => {
  const line = {
    properties: { sku: string, meta: { properties: { a: string }, additionalProperties: true } },
  };
  const schema = {
    properties: { amount: { type: "integer" }, lines: { type: "array", items: line } },
  };
  const { call, sent, remote } = await serve(body(schema));
  expect((await call({ amout: 5 })).text).toContain('The nearest is "amount"');
  expect((await call({ lines: [{ skew: "a" }] })).text).toMatch(/lines\.0.*nearest is "sku"/);
  expect(remote.requests).toEqual([]);
  const open = { lines: [{ meta: { b: { c: 1 } } }] };
  expect(JSON.parse((await sent(open)).text)).toEqual(open);
});
