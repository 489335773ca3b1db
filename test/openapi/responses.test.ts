import { describe, expect, test } from "vitest";
import { defineApi } from "../../templates/typescript/project/src/runtime/upstream/index.js";
import { context, serve, stubEnv } from "./serve.js";
import { mock } from "./support.js";

const remote = await mock();
const credentials = {
  basic: { type: "basic", username: "T_USERNAME", password: "T_PASSWORD" },
  key: { type: "query", name: "k", setting: "T_KEY" },
};
const api = defineApi({
  name: "Pets",
  baseUrl: { setting: "T_BASE_URL", default: remote.url },
  credentials,
});

function answered(content, { as = "call", status = 200, headers = {}, maxChars, ...request } = {}) {
  remote.answer = (_, response) => response.writeHead(status, headers).end(content);
  const ctx = context({ maxChars });
  return api[as](ctx, { method: "GET", path: "/a", ...request });
}
const textOf = async (...args) =>
  (await answered(...args)).content.flatMap((block) => block.text ?? []).join("\n");
const typed = (type, more) => ({ headers: { "Content-Type": type, ...more } });

describe("numbers", () => {
  test.each([
    ["1234567890123456789", "1234567890123456789"],
    ["-9007199254740992", "-9007199254740992"],
    ["9007199254740991", 9007199254740991],
    ["99999999999999.99", "99999999999999.99"],
    ["0.12345678901234567890123", "0.12345678901234567890123"],
    ["1e400", "1e400"],
    ["1e-400", "1e-400"],
    ["0.10000000000000001", 0.1],
    ["1.50", 1.5],
    ["0.0", 0],
    ["6.02E+23", 6.02e23],
    ['"a \\" 1234567890123456789"', 'a " 1234567890123456789'],
  ])("%s is %j in json, and unchanged in call", async (written, value) => {
    const text = `{"a":[${written}, true]}`;
    expect(await answered(text, { as: "json" })).toEqual({ a: [value, true] });
    expect(await textOf(text)).toBe(text);
  });
});

describe("secrets", () => {
  test.each([
    "postgresql://db.example.com/shop",
    '{"engine":"postgres","postgres":{"url":"postgres://db/postgres"}}',
    "We run postgres 16.",
  ])("the password postgres leaves %s alone", async (text) => {
    stubEnv({ T_USERNAME: "admin", T_PASSWORD: "postgres" });
    expect(await textOf(text)).toBe(text);
  });

  test.each([
    ["postgres", '{"db_password": "postgres"}', '{"db_password": "[hidden]"}'],
    ["postgres", "postgresql://me:postgres@db", "postgresql://me:[hidden]@db"],
    ["postgres", "got admin:postgres", "got admin:[hidden]"],
    ["postgres", "Basic YWRtaW46cG9zdGdyZXM=", "Basic [hidden]"],
    ["postgres", "<password>postgres</password>", "<password>[hidden]</password>"],
    ["abc", "/a?password=abc&b=abc", "/a?password=[hidden]&b=abc"],
    ["123456", '{"id":123456,"password":123456}', '{"id":123456,"password":"[hidden]"}'],
    ["admin123", '["admin1234","a\\nadmin123"]', '["admin1234","a\\n[hidden]"]'],
    ["a b/c=é&1", "a+b%2fc%3D%C3%A9%261 a b/c=é&amp;1", "[hidden] [hidden]"],
    ["a b/c=é&1", '["a b\\/c\\u003d\\u00E9\\u00261"]', '["[hidden]"]'],
    ["sk0123456789abcdef", "xsk0123456789abcdefx", "x[hidden]x"],
  ])("the password %s in %s is hidden", async (password, text, shown) => {
    stubEnv({ T_USERNAME: "admin", T_PASSWORD: password });
    expect(await textOf(text)).toBe(shown);
  });

  test("a plain word is hidden after its parameter's name, and anywhere in a 401", async () => {
    stubEnv({ T_KEY: "demo" });
    expect(await textOf("demo /a?k=demo")).toBe("demo /a?k=[hidden]");
    await expect(answered("demo is wrong", { status: 401 })).rejects.toThrow("[hidden] is wrong");
  });

  test("a key that is sent as the username is hidden, and an account's name is not", async () => {
    stubEnv({ T_USERNAME: "key0123456789abcdef", T_PASSWORD: "X" });
    expect(await textOf("X key0123456789abcdef")).toBe("X [hidden]");
    stubEnv({ T_PASSWORD: "0123456789abcdef-secret" });
    expect(await textOf("key0123456789abcdef")).toBe("key0123456789abcdef");
  });
});

describe("text", () => {
  const bytes = (hex) => Buffer.from(hex, "hex");
  const within = (start, hex, end = "") =>
    Buffer.concat([Buffer.from(start), bytes(hex), Buffer.from(end)]);

  test.each([
    ["text/plain; charset=Shift_JIS", bytes("93fa967b"), "日本"],
    ['text/csv;Charset="EUC-KR"', bytes("c7d1"), "한"],
    ["application/x-report; charset=gbk", bytes("d6d0"), "中"],
    ["text/plain; charset=windows-1252", bytes("80e9"), "€é"],
    ["text/plain; charset=utf-16le", bytes("61006200"), "ab"],
    ["text/plain; charset=utf-16", bytes("feff00610062"), "ab"],
    ["application/json; charset=utf8mb4", Buffer.from('"é"'), '"é"'],
    ["text/xml", within('<?xml version="1.0" encoding="koi8-r"?>', "d1"), /\?>я$/],
    ["text/html", within("<html><meta charset=Shift_JIS>", "93fa"), />日$/],
    ["text/plain", bytes("61e9"), /^a\ufffd\nEach \ufffd stands for/],
  ])("%s is read as it is declared", async (type, content, text) => {
    expect(await textOf(content, typed(type))).toEqual(
      typeof text === "string" ? text : expect.stringMatching(text),
    );
  });

  test("json and errors follow the charset too", async () => {
    const options = typed("application/json; charset=Shift_JIS");
    // The second byte of this character is a backslash.
    const content = within('"', "955c", '"');
    expect(await answered(content, { ...options, as: "json" })).toBe("表");
    await expect(answered(content, { ...options, status: 400 })).rejects.toThrow('"表"');
  });
});

describe("files", () => {
  test.each([
    ["application/pdf; charset=UTF-8", Buffer.from("%PDF-1.4 plain"), "application/pdf"],
    ["application/zip", Buffer.from([80, 75, 0]), "application/zip"],
    ["image/tiff", Buffer.from("II*"), "image/tiff"],
    ["", Buffer.from([200, 201]), "application/octet-stream"],
  ])("%j comes whole, as a resource", async (type, content, mimeType) => {
    const options = typed(type, { "Content-Disposition": 'attachment; filename="a b.bin"' });
    const resource = {
      uri: "upstream://response/a%20b.bin",
      mimeType,
      blob: content.toString("base64"),
    };
    expect((await answered(content, options)).content).toEqual([
      { type: "text", text: expect.stringContaining(`${content.length} bytes of ${mimeType}`) },
      { type: "resource", resource },
    ]);
  });

  test.each([
    [Buffer.alloc(3_500_001), /over 3500000 bytes.*succeeded.*at most 3500000 bytes/],
    [Buffer.from("\0 key-0123456789"), /succeeded.*credentials/],
  ])("one that cannot be passed on says why: %#", async (content, reason) => {
    stubEnv({ T_KEY: "key-0123456789" });
    expect((await answered(content, typed("application/pdf"))).content).toEqual([
      { type: "text", text: expect.stringMatching(reason) },
    ]);
  });
});

describe("headers", () => {
  async function resultOf(status, headers, operation = {}, at = "get /a") {
    const { remote, call } = await serve(operation, { at });
    remote.answer = (_, response) => response.writeHead(status, headers).end("[]");
    return call();
  }

  test("declared and paging ones are shown, and never cookies or credentials", async () => {
    const shown = {
      ETag: "e",
      "X-Next-Cursor": "c2",
      "X-Next-Page-Token": "t2",
      "X-Total-Count": "99",
    };
    const secret = {
      "Set-Cookie": "s",
      "X-Auth-Token": "s",
      "X-Upload-Token": "s",
      "X-Next-Session": "s",
    };
    const headers = Object.fromEntries(["ETag", ...Object.keys(secret)].map((name) => [name, {}]));
    const { text } = await resultOf(
      200,
      { ...shown, ...secret, "X-Powered-By": "x" },
      { responses: { 200: { headers } } },
    );
    expect(text.split("\n")).toEqual([
      "[]",
      ...Object.entries(shown).map((pair) => pair.join(": ")),
    ]);
  });

  const [prev, next] = ["prev", "next"].map((rel) => `</a?c=${"x".repeat(600)}>; rel="${rel}"`);
  test.each([
    ["40000", `Link: ${prev}, ${next}`],
    ["2000", `Link: ${next}\nSome headers were too long`],
  ])("the next page arrives whole beside a long body, in %s characters", async (max, shown) => {
    const text = await textOf("y".repeat(50_000), {
      maxChars: Number(max),
      headers: { Link: `${prev}, ${next}` },
    });
    expect(text).toContain(shown);
    expect(text.length).toBeLessThanOrEqual(Number(max));
  });

  const date = { Date: "Tue, 01 Jan 2030 00:00:00 GMT" };
  const exhausted = { ...date, "X-RateLimit-Remaining": "0", "X-RateLimit-Reset": "1893456030" };
  test.each([
    ["get", 403, { "Retry-After": "30" }, "rate limit. Try again in 30 seconds", 30],
    ["post", 429, { "Retry-After": "30" }, "rate limit. Try again in 30 seconds", 30],
    ["get", 403, exhausted, "rate limit", 30],
    ["get", 503, { ...date, "Retry-After": "Tue, 01 Jan 2030 00:00:30 GMT" }, "in 30 seconds", 30],
    ["get", 429, { "Retry-After": "soon" }, "Try again later", undefined],
    ["get", 403, {}, "check its credentials", undefined],
    ["get", 404, exhausted, "Check the arguments", undefined],
    ["post", 503, { "Retry-After": "30" }, "outcome is unknown", undefined],
  ])("a %s that gets %i with %j is told: %s", async (method, status, headers, advice, seconds) => {
    const { text, _meta } = await resultOf(status, headers, {}, `${method} /a`);
    expect(text).toContain(advice);
    expect(_meta?.["retry/afterSeconds"]).toBe(seconds);
  });
});
