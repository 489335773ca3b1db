import { randomUUID } from "node:crypto";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { execa } from "execa";
import { afterAll, beforeAll, beforeEach, describe, expect, test } from "vitest";
import { mcpGen, scratchEnv } from "../support/cli.js";
import { generate, script } from "../support/project.js";
import { awkwardText, oldZoo, zoo } from "./documents.js";
import { mock, save } from "./support.js";

const secrets = {
  MY_SERVER__ZOO_TOKEN: "bearer-secret",
  MY_SERVER__ZOO_USERNAME: "user",
  MY_SERVER__ZOO_PASSWORD: "pässword",
  MY_SERVER__ZOO_KEY: "header-secret",
  MY_SERVER__ZOO_Q_KEY: "query/secret",
  MY_SERVER__ZOO_SESSION: "cookie=secret",
  MY_SERVER__ZOO_APP_CLIENT_SECRET: "nested-secret",
  MY_SERVER__OLD_TOKEN: "form-secret",
};
let root, api, client, tools;
let log = "";

beforeAll(async () => {
  api = await mock();
  root = await generate([
    "--transport",
    "stdio",
    "--store",
    "memory",
    "--openapi",
    save({ "zoo.json": zoo }),
    "--base-url",
    api.url,
  ]);
  await mcpGen(
    ["import-openapi", save({ "old.json": oldZoo }), "--base-url", api.url, "--api-name", "old"],
    { cwd: root },
  );
  await script(root, "build");
  const env = { ...scratchEnv(), ...secrets, LOG_LEVEL: "debug" };
  const transport = new StdioClientTransport({
    command: process.execPath,
    args: ["build/index.js"],
    cwd: root,
    env,
    stderr: "pipe",
  });
  transport.stderr.on("data", (chunk) => (log += chunk));
  client = new Client({ name: "test", version: "1" });
  await client.connect(transport);
  ({ tools } = await client.listTools());
});
afterAll(() => client?.close());
beforeEach(() => {
  api.requests.length = 0;
  answer(200, "{}");
});

function answer(status, content, headers = {}) {
  api.answer = (_, response) => response.writeHead(status, headers).end(content);
}
const toolFor = (name) => tools.find((tool) => tool.name.replace(/_[\da-f]{6}$/, "") === name);
async function call(name, args = {}, options) {
  const tool = toolFor(name);
  const key = tool.inputSchema.properties.idempotency_key && { idempotency_key: randomUUID() };
  const result = await client.callTool(
    { name: tool.name, arguments: { ...key, ...args } },
    options,
  );
  return { ...result, text: result.content.map((block) => block.text).join("\n") };
}
async function sent(name, args) {
  expect((await call(name, args)).text).toBe("{}");
  return api.requests.at(-1);
}
const formOf = ({ body, headers }) => new Response(body, { headers }).formData();

describe("the generated project", () => {
  test("passes its own lint and tests", async () => {
    expect(await script(root, "lint")).toContain("0 errors");
    expect(await script(root, "test")).toMatch(/4 passed/);
  });

  test("passes the checker, with no credentials set", async () => {
    const { exitCode, stdout } = await mcpGen(["check", "--strict"], { cwd: root });
    expect(exitCode, stdout).toBe(0);
  });

  test("lists the document's text unchanged, and each method's effect", () => {
    expect(toolFor("query").description).toBe(awkwardText);
    expect(toolFor("query").annotations.readOnlyHint).toBe(true);
    expect(toolFor("delete").annotations).toMatchObject({
      idempotentHint: true,
      destructiveHint: true,
    });
    expect(toolFor("class").inputSchema.required).toEqual(["id"]);
    expect(toolFor("patch_pet").inputSchema.required).toContain("idempotency_key");
  });

  test.each([
    ["MY_SERVER__ZOO_BASE_URL", "localhost:4010"],
    ["MY_SERVER__ZOO_TOKEN", "two\nlines"],
  ])("does not start with a wrong %s", async (name, value) => {
    const options = {
      cwd: root,
      env: { ...scratchEnv(), [name]: value },
      reject: false,
      input: "",
    };
    const { exitCode, stderr } = await execa(process.execPath, ["build/index.js"], options);
    expect(exitCode).toBe(1);
    expect(stderr).toContain(name);
    expect(stderr).not.toContain(value);
  });
});

describe("requests", () => {
  test.each([
    [{}, ""],
    [{ page_size: "a&b=c #é+" }, "?page%5Bsize%5D=a%26b%3Dc%20%23%C3%A9%2B"],
    [{ since_lt: "", query___proto__: "x" }, "?since%3C=&__proto__=x"],
    [{ many: [3, 4], sizes: [3, 4] }, "?many=3&many=4&sizes=3,4"],
    [{ spaces: [3, 4], pipes: [3, 4] }, "?spaces=3%204&pipes=3%7C4"],
    [{ free: { a: 1, b: ["x", "y"] }, pair: { min: 1, max: 2 } }, "?a=1&b=x&b=y&pair=min,1,max,2"],
    [{ range: { min: 1 } }, "?range%5Bmin%5D=1"],
    [{ where: { min: 0 } }, "?where=%7B%22min%22%3A0%7D"],
  ])("%j is the query %s", async (args, query) => {
    expect((await sent("query", args)).url).toBe(`/v1/query${query}`);
  });

  test("Swagger's collection formats, base path and body", async () => {
    const args = Object.fromEntries(
      ["plain", "ssv", "tsv", "pipes", "multi"].map((name) => [name, [1, 2]]),
    );
    expect((await sent("old_query", args)).url).toBe(
      "/v2/old?plain=1,2&ssv=1%202&tsv=1%092&pipes=1%7C2&multi=1&multi=2",
    );
    expect(String((await sent("old_json", { min: 1 })).body)).toBe('{"min":1}');
  });

  test("path, header and cookie styles", async () => {
    const { url } = await sent("styles", { id: "a b", labels: [1, 2], matrix: { min: 1, max: 2 } });
    expect(url).toBe("/v1/Box('a%20b')/.1.2/;min=1;max=2");
    const { headers } = await sent("query", { "X-Ids": [1, 2], theme: "a; admin=1" });
    expect(headers).toMatchObject({ "x-ids": "1,2", cookie: "theme=a%3B%20admin%3D1" });
  });

  test.each(["a/b", "a?b#c", "%2e%2e", "//x", "a\\b", "{id}", "$&", "..."])(
    "the path value %s stays in its place",
    async (id) => {
      expect((await sent("get_pet", { id })).url).toBe(`/v1/pets/${encodeURIComponent(id)}`);
    },
  );

  test.each([
    ...["", ".", "..", "a/../b", "..\\a"].map((id) => ["get_pet", { id }, "must not be empty"]),
    ["get_pet", { id: "\ud800" }, "not well-formed"],
    ["query", { "X-Note": "a\r\nX-Key: b" }, "without line breaks"],
    ["query", { free: { sizes: 1 } }, "cannot have the key sizes"],
    ["keys", { free: { q_key: "mine" } }, "cannot have the key q_key"],
    ["upload", { file: {} }, "either text or base64"],
    ["upload", { file: { base64: "data:image/png;base64,AAAA" } }, "not valid"],
    ["get_job", {}, "must set MY_SERVER__ZOO_ADMIN in its settings"],
  ])("%s with %j sends nothing", async (name, args, message) => {
    expect(await call(name, args)).toMatchObject({
      isError: true,
      text: expect.stringContaining(message),
    });
    expect(api.requests).toEqual([]);
  });

  test("a JSON body holds what was given, null too, and no default", async () => {
    const patch = await sent("patch_pet", { id: "1", tag: null });
    expect([patch.headers["content-type"], String(patch.body)]).toEqual([
      "application/merge-patch+json",
      '{"tag":null}',
    ]);
    const put = await sent("class", { id: "1", body_id: "2" });
    expect([put.url, String(put.body)]).toEqual(["/v1/pets/1", '{"id":"2"}']);
    expect(put.headers["idempotency-key"]).toMatch(/^[\da-f-]{36}$/);
  });

  test("a large integer, an unlisted key and a nested secret", async () => {
    const app = { id: "1234567890123456789", "@type": "a" };
    expect(String((await sent("sign_in", { app })).body)).toBe(
      '{"app":{"client_secret":"nested-secret","id":1234567890123456789,"@type":"a"}}',
    );
  });

  const fields = { text: "a&b\né", ids: [1, 2], meta: { min: 1 } };
  const encoded = [
    ["text", "a&b\né"],
    ["ids", "1"],
    ["ids", "2"],
    ["meta", '{"min":1}'],
  ];

  test("a form", async () => {
    expect([...(await formOf(await sent("form", { ...fields, deep: { max: 2 } })))]).toEqual([
      ...encoded,
      ["deep[max]", "2"],
    ]);
  });

  test("a multipart form with a file", async () => {
    const file = { base64: "AAH/", filename: 'a"b.png', media_type: "image/png" };
    const form = await formOf(await sent("upload", { ...fields, file }));
    expect([...form].slice(0, -1)).toEqual(encoded);
    expect(form.get("file")).toMatchObject({ name: 'a"b.png', type: "image/png" });
    expect([...new Uint8Array(await form.get("file").arrayBuffer())]).toEqual([0, 1, 255]);

    const old = await formOf(await sent("old_upload", { photo: { text: "hi" } }));
    expect([await old.get("photo").text(), old.get("token")]).toEqual(["hi", "form-secret"]);
  });

  test("a file or a text as the whole body", async () => {
    const image = await sent("as_file", { body: { base64: "AAH/", media_type: "image/png" } });
    expect([image.headers["content-type"], ...image.body]).toEqual(["image/png", 0, 1, 255]);
    const xml = await sent("zoo_api", { body: "<a/>" });
    expect([xml.headers["content-type"], xml.headers.accept, String(xml.body)]).toEqual([
      "application/xml",
      "text/csv",
      "<a/>",
    ]);
  });
});

describe("credentials", () => {
  test("go where their schemes say, and only with operations that need them", async () => {
    expect(await sent("keys")).toMatchObject({
      url: "/v1/keys?q_key=query%2Fsecret",
      headers: {
        authorization: `Basic ${Buffer.from("user:pässword").toString("base64")}`,
        "x-key": "header-secret",
        cookie: "session=cookie=secret",
      },
    });
    expect((await sent("get_pet", { id: "1" })).headers.authorization).toBe("Bearer bearer-secret");
    expect((await sent("query")).headers).not.toHaveProperty("authorization");
  });

  test.each([200, 401, 500])(
    "reach neither the model nor the log when a %i repeats them",
    async (status) => {
      api.answer = ({ url, headers }, response) =>
        response.writeHead(status, { Link: url }).end(JSON.stringify([url, headers]));
      const { text } = await call("keys");
      expect(text).toContain("q_key=[hidden]");
      expect(text + log).not.toMatch(/secret|dXNlcj/);
    },
  );

  test("follow a redirect on the same origin only", async () => {
    const other = await mock();
    api.answer = ({ url }, response) =>
      response.writeHead(302, { Location: url === "/moved" ? other.url : "/moved" }).end();
    expect(await call("get_pet", { id: "1" })).toMatchObject({
      isError: true,
      text: expect.stringContaining(other.url),
    });
    expect(api.requests[1]).toMatchObject({
      url: "/moved",
      headers: { authorization: "Bearer bearer-secret" },
    });
    expect(other.requests).toEqual([]);
  });
});

describe("a write that fails", () => {
  async function twice() {
    const args = { idempotency_key: randomUUID() };
    const first = await call("charge", args);
    answer(200, "charged");
    return [first, await call("charge", args)];
  }

  test("with a 4xx runs afresh, with the same forwarded key", async () => {
    answer(429, "slow down", { "Retry-After": "3" });
    const [first, second] = await twice();
    expect(first).toMatchObject({
      isError: true,
      text: expect.stringMatching(/429.*\nRetry-After: 3\nslow down/),
    });
    expect(second.text).toBe("charged");
    const [key, again] = api.requests.map(({ headers }) => headers["idempotency-key"]);
    expect([key.length, again]).toEqual([43, key]);
  });

  test.each([
    [
      "a 502",
      (_, response) => response.writeHead(502).end("x".repeat(1e6)),
      /502.*unknown.*\nx{1200}… \(cut\)/,
    ],
    ["a reset", (request) => request.socket.destroy(), /broke.*unknown/],
    [
      "a redirect",
      (_, response) => response.writeHead(302, { Location: "/done" }).end(),
      /302.*unknown/,
    ],
  ])("with %s is never sent again", async (_, failure, message) => {
    api.answer = failure;
    const [first, second] = await twice();
    expect(first).toMatchObject({ isError: true, text: expect.stringMatching(message) });
    expect(second).toMatchObject({ isError: true, text: expect.stringMatching(/unknown/i) });
    expect(api.requests).toHaveLength(1);
  });
});

describe("responses", () => {
  test("are passed on as they came, whatever the document says", async () => {
    answer(200, '{"id": 9007199254740993, "name": null}');
    expect((await call("query")).text).toBe('{"id": 9007199254740993, "name": null}');
  });

  test("an image is an image", async () => {
    answer(200, Buffer.from([137, 0, 1]), { "Content-Type": "image/png" });
    expect((await call("query")).content).toEqual([
      { type: "image", mimeType: "image/png", data: "iQAB" },
    ]);
  });

  test.each([
    [204, "", {}, /^The API answered 204, with no content\.$/],
    [
      200,
      Buffer.from([80, 75, 0]),
      { "Content-Type": "application/zip" },
      /3 bytes of application\/zip/,
    ],
    [200, Buffer.from([233]), { "Content-Type": "text/plain; charset=ISO-8859-1" }, /^é$/],
    [200, "x".repeat(5e6), {}, /^x{33600}\nThe response was cut/],
  ])("a %i: %#", async (status, content, headers, text) => {
    answer(status, content, headers);
    const result = await call("query");
    expect([result.isError, result.text]).toEqual([undefined, expect.stringMatching(text)]);
  });

  test("a 500 on a read is an error that may be retried", async () => {
    answer(500, "broken");
    expect(await call("query")).toMatchObject({
      isError: true,
      text: "Zoo failed with status 500. Try again later.\nbroken",
    });
  });

  test("a cancelled call closes its request", async () => {
    const cancel = new AbortController();
    const closed = new Promise((resolve) => {
      api.answer = (_, response) => {
        response.on("close", resolve);
        cancel.abort();
      };
    });
    await expect(call("query", {}, { signal: cancel.signal })).rejects.toThrow();
    await closed;
  });
});
