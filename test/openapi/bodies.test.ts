import { describe, expect, test } from "vitest";
import { serve } from "./serve.js";
import { body, string } from "./support.js";

const MULTIPART = "multipart/form-data";
const binary = { type: "string", format: "binary" };
const file = { base64: "AAH/", filename: "a.bin" };
const offered = (types, schema) => ({
  requestBody: { content: Object.fromEntries(types.map((type) => [type, { schema }])) },
});

async function partsOf(operation, args) {
  const { body, headers } = await (await serve(operation)).sent(args);
  return (await new Response(body, { headers }).formData()).getAll("x");
}
const upload = (x, contentType) => body({ properties: { x } }, MULTIPART, { x: { contentType } });

describe("a multipart field", () => {
  test.each([
    [{ anyOf: [binary, { type: "null" }] }, undefined, file, "application/octet-stream"],
    [{ anyOf: [{ type: "array", items: binary }, { type: "null" }] }, "a/b", [file], "a/b"],
    [{ oneOf: [string, binary] }, undefined, file, "application/octet-stream"],
    [{ type: "string", contentEncoding: "binary" }, "image/*", file, "application/octet-stream"],
    [{}, undefined, file, "application/octet-stream"],
    [{}, "image/png", file, "image/png"],
    [string, "image/png", file, "image/png"],
    [
      { type: "array", items: {} },
      "image/png, image/gif",
      [{ ...file, media_type: "image/gif" }],
      "image/gif",
    ],
  ])("%j of the type %s takes a file", async (schema, contentType, x, type) => {
    const [part] = await partsOf(upload(schema, contentType), { x });
    expect(part).toMatchObject({ name: "a.bin", type });
    expect([...new Uint8Array(await part.arrayBuffer())]).toEqual([0, 1, 255]);
  });

  test.each([
    [{ anyOf: [binary, { type: "null" }] }, undefined, null, []],
    [{ oneOf: [string, binary] }, undefined, "https://example.com", ["https://example.com"]],
    [{}, undefined, { text: "a", bold: true }, ['{"text":"a","bold":true}']],
    [{}, "application/json", { text: "a" }, ['{"text":"a"}']],
    [{ type: "string", contentEncoding: "base64" }, "image/png", "AAH/", ["AAH/"]],
  ])("%j of the type %s sends %j as no file", async (schema, contentType, x, parts) => {
    expect(await partsOf(upload(schema, contentType), { x })).toEqual(parts);
  });

  test("is a file in one of several forms too", async () => {
    const oneOf = [{ properties: { url: string } }, { properties: { x: binary }, required: ["x"] }];
    expect(await partsOf(body({ oneOf }, MULTIPART), { x: file })).toMatchObject([
      { name: "a.bin" },
    ]);
  });

  test("of text has its declared type", async () => {
    const { text } = await (await serve(upload(string, "application/xml"))).sent({ x: "<a/>" });
    expect(text).toContain('name="x"\r\nContent-Type: application/xml\r\n\r\n<a/>');
  });
});

test.each([
  [["application/json-patch+json", "application/json"], "application/json"],
  [["application/json-patch+json", "text/json"], "text/json"],
  [["application/json-seq", "application/json; v=2"], "application/json; v=2"],
])("an object that is offered as %j is sent as %s", async (types, type) => {
  const { sent } = await serve(offered(types, { properties: { a: string } }));
  expect(await sent({ a: "1" })).toMatchObject({
    headers: { "content-type": type },
    text: '{"a":"1"}',
  });
});

test("a file that may be of several types is sent as its own", async () => {
  const { sent } = await serve(offered(["image/png", "image/jpeg"], binary));
  const { headers } = await sent({ body: { ...file, media_type: "image/jpeg" } });
  expect(headers["content-type"]).toBe("image/jpeg");
});

test("text is labelled with the charset that it is sent in", async () => {
  const { sent } = await serve(body(string, "text/plain; charset=Shift_JIS"));
  expect(await sent({ body: "日本" })).toMatchObject({
    headers: { "content-type": "text/plain; charset=utf-8" },
    text: "日本",
  });
});
