import { once } from "node:events";
import { expect, test, vi } from "vitest";
import {
  OutcomeUnknown,
  ToolError,
} from "../../templates/typescript/project/src/runtime/api/errors.js";
import {
  asUuid,
  defineApi,
} from "../../templates/typescript/project/src/runtime/upstream/index.js";
import { KEY, testClient, textOf, tool } from "../runtime/support.js";
import { context, stubEnv } from "./serve.js";
import { mock } from "./support.js";

function charge(
  url,
  { timeoutSeconds, signal = new AbortController().signal, as = "call", ...request } = {},
) {
  const api = defineApi({
    name: "Bank",
    baseUrl: { setting: "TEST_BANK_URL", default: url },
    timeoutSeconds,
  });
  return api[as](context({ idempotencyKey: "key", signal }), {
    method: "POST",
    path: "/charges",
    body: { cents: 1 },
    ...request,
  });
}

test.each([
  ["before its headers", () => {}],
  ["in its body", (_, response) => response.writeHead(200).write("{")],
])("a write whose answer stalls %s has an unknown outcome", async (_, stall) => {
  const error = await charge((await mock(stall)).url, { timeoutSeconds: 0.2 }).catch(
    (thrown) => thrown,
  );
  expect(error).toBeInstanceOf(OutcomeUnknown);
  expect(error.message).toContain("within 0.2 seconds");
});

test("a refused connection, or a call that has ended, means that nothing happened", async () => {
  const { url, server, requests } = await mock();
  await expect(charge(url, { signal: AbortSignal.abort() })).rejects.toBeInstanceOf(ToolError);
  expect(requests).toEqual([]);
  await once(server.close(), "close");
  const error = await charge(url).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(ToolError);
  expect(error.message).toContain("ECONNREFUSED");
});

test("a 307 is followed with its body, and a 303 is the write's answer", async () => {
  const api = await mock(({ url }, response) =>
    response.writeHead(url === "/charges" ? 307 : 303, { Location: "/next" }).end(),
  );
  expect((await charge(api.url)).content[1].text).toBe("Location: /next");
  expect(api.requests.map(({ url, body }) => `${url} ${body}`)).toEqual([
    '/charges {"cents":1}',
    '/next {"cents":1}',
  ]);
});

test.each([
  [{ params: { id: ".." } }, "must not be empty"],
  [{ params: { id: "1" }, query: { free: { action: "delete" } } }, "cannot have the key action"],
])("%j cannot change a path that has a query of its own", async (request, message) => {
  const { url, requests } = await mock();
  await expect(charge(url, { path: "/files/{id}?action=copy", ...request })).rejects.toThrow(
    message,
  );
  expect(requests).toEqual([]);
});

test("an empty list of credentials needs none", async () => {
  expect((await charge((await mock()).url, { auth: [] })).content[0].text).toBe("{}");
});

test("json gives the parsed body, and never says that nothing happened after a success", async () => {
  const api = await mock();
  const parsed = (text) => {
    api.answer = (_, response) => response.end(text);
    return charge(api.url, { as: "json" });
  };
  expect(await parsed(JSON.stringify({ id: "x".repeat(50_000) }))).toEqual({
    id: "x".repeat(50_000),
  });
  expect(await parsed("")).toBeUndefined();
  for (const text of ["<html>", `1${" ".repeat(4e6)}2`]) {
    await expect(parsed(text)).rejects.toSatisfy((error) => !(error instanceof ToolError));
  }
});

const made = { method: "POST", path: "/made" };
const refused = { method: "POST", path: "/refused" };
const inTurn = (first, second) => (send) => send(first).then(() => send(second));

test.each([
  ["a change, then a refusal", 1, inTurn(made, refused)],
  [
    "a change, then a bad argument",
    1,
    inTurn(made, { ...made, path: "/{id}", params: { id: "" } }),
  ],
  ["both at once", 1, (send) => Promise.all([send(refused), send(made)])],
  ["a look, then a refusal", 2, inTurn({ ...made, method: "GET" }, refused)],
])("a write that sends %s runs %i times for two calls", async (_, runs, requests) => {
  const { url } = await mock((request, response) =>
    response.writeHead(request.url === "/refused" ? 429 : 200).end(),
  );
  const api = defineApi({ name: "Bank", baseUrl: { setting: "TEST_BANK_URL", default: url } });
  const run = vi.fn((_, ctx) => requests((request) => api.call(ctx, request)));
  const client = await testClient({ tools: [tool("write", run)] });

  const first = await client.callTool({ name: "work", arguments: KEY });
  const second = await client.callTool({ name: "work", arguments: KEY });
  expect([first.isError, second.isError]).toEqual([true, true]);
  expect(textOf(second).includes("may have made a change")).toBe(runs === 1);
  expect(run).toHaveBeenCalledTimes(runs);
});

test("a key always gives the same UUID", () => {
  expect(asUuid("a")).toBe("ca978112-ca1b-4bdc-8afa-c231b39a23dc");
});

test("an API's other servers leave production with its main one", async () => {
  const [production, sandbox] = [await mock(), await mock()];
  const credentials = {};
  const server = (setting, path, own = credentials) =>
    defineApi({
      name: "Shop",
      baseUrl: { setting, default: production.url + path },
      credentials: own,
    });
  server("SHOP_BASE_URL", "/v1");
  const [files, secondImport] = [
    server("SHOP_FILES_BASE_URL", "/u"),
    server("SHOP_2_BASE_URL", "/v1", {}),
  ];
  async function reached(api, env) {
    stubEnv(env);
    await api.call(context(), { method: "GET", path: "/a" });
    return [production, sandbox].map(({ requests }) => requests.pop()?.url);
  }

  expect(await reached(files, { SHOP_BASE_URL: `${production.url}/v1/` })).toEqual([
    "/u/a",
    undefined,
  ]);
  expect(await reached(files, { SHOP_BASE_URL: `${sandbox.url}/t/v1` })).toEqual([
    undefined,
    "/t/u/a",
  ]);
  expect(await reached(secondImport, {})).toEqual(["/v1/a", undefined]);
  expect(await reached(files, { SHOP_FILES_BASE_URL: production.url })).toEqual(["/a", undefined]);
});
