import { createMcpHandler, McpServer } from "@modelcontextprotocol/server";
import { expect, it, vi } from "vitest";
import { oddRequests } from "./odd-requests.js";
import { image, replica, reply, tokens, tool, ToolError, z } from "./support.js";
import { messagesOf } from "./wire.js";

const input = z.strictObject({ list: z.array(z.string()).optional() });

/** What a client acts on. The words of an error may differ. */
async function outcome(response) {
  const messages = (await messagesOf(response)).map(({ id, error, result }) => ({
    id,
    code: error?.code,
    result: result && {
      ...result,
      content: result.isError ? "error" : result.content,
      tools: result.tools?.map(({ name }) => name),
    },
  }));
  return {
    status: response.status,
    messages: messages.sort((a, b) => (`${a.id}` < `${b.id}` ? -1 : 1)),
  };
}

/** We understand more than the SDK does: a null for what is absent, and either type of reply alone. */
function asSdkWants({ body, headers, ...request }) {
  const accept = /json|stream|\*|^$/.test(headers.accept ?? "")
    ? "application/json, text/event-stream"
    : headers.accept;
  try {
    const parsed = JSON.parse(body);
    for (const each of [parsed].flat()) {
      for (const name of ["arguments", "cursor", "_meta"])
        if (each.params?.[name] === null) delete each.params[name];
      if (each.params?._meta?.progressToken === null) delete each.params._meta.progressToken;
      if (each.params === null) delete each.params;
    }
    body = JSON.stringify(parsed);
  } catch {}
  return { ...request, body, headers: { ...headers, accept } };
}

it("gives odd requests the statuses, errors and results that a plain SDK server gives", async () => {
  const plain = createMcpHandler(() => {
    const cacheHints = { "tools/list": { ttlMs: 60_000, cacheScope: "private" } };
    const server = new McpServer({ name: "test", version: "1.0.0" }, { cacheHints });
    server.registerTool("take_list", { inputSchema: input }, ({ list }) => ({
      content: [{ type: "text", text: `got ${list}` }],
    }));
    return server;
  });
  const tools = [tool("read", ({ list }) => `got ${list}`, { name: "take_list", input })];
  const ours = await replica({ tools, env: { MCP_RATE_LIMIT: "0" } });
  const built = vi.spyOn(McpServer.prototype, "connect");

  let direct = 0;
  for (const request of oddRequests(tokens.ann, 4000, 11)) {
    const expected = await outcome(
      await plain.fetch(new Request("http://localhost/mcp", asSdkWants(request))),
    );
    // The SDK gives the whole list for any cursor, where the specification wants an error.
    if (/"tools\/list".*"cursor":"[^"]/.test(request.body)) continue;
    built.mockClear();
    const actual = await outcome(await ours.fetch("/mcp", request));
    expect(actual, `${request.body} ${JSON.stringify(request.headers)}`).toEqual(expected);
    if (actual.status === 200 && built.mock.calls.length === 0) direct++;
  }
  expect(direct).toBeGreaterThan(500);
});

it.each(["modern", "legacy"])("lists the same tools with and without the SDK (%s)", async (era) => {
  const more = { input, output: input, title: "Work", _meta: { a: 1 }, scopes: ["admin"] };
  const { rpc } = await replica({
    tools: [
      tool("write", () => ({}), more),
      tool("read", () => {}, { name: "slow", longRunning: true }),
    ],
  });
  const built = vi.spyOn(McpServer.prototype, "connect").mockClear();
  const direct = await rpc("tools/list", {}, { era });
  expect(await rpc("tools/list", { _meta: { progressToken: 1 } }, { era })).toEqual(direct);
  expect(built).not.toHaveBeenCalled();
  expect(await rpc("tools/list", { cursor: "" }, { era })).toEqual(direct);
  expect(built).toHaveBeenCalledOnce();
});

// MCP_OTEL sends every request through the SDK.
it.each(["modern", "legacy"])(
  "gives the same notifications and replies on both paths (%s)",
  async (era) => {
    const output = z.object({ n: z.int() });
    const tools = [
      tool("read", (_, ctx) => (ctx.progress(1, 2, "Half"), { n: 1 }), { name: "counts", output }),
      tool(
        "read",
        () => reply({ content: [image(Buffer.from("x"), "image/png")], _meta: { a: 1 } }),
        { name: "draws" },
      ),
      tool("read", () => Promise.reject(new ToolError("No.", { retryAfterSeconds: 3 })), {
        name: "refuses",
      }),
      tool("read", () => "", { name: "asks", confirm: () => "Sure?" }),
      tool("read", () => "", { name: "guarded", scopes: ["admin"] }),
      tool("read", () => ({ n: 1 }), { name: "slow", output, longRunning: true }),
    ];
    const direct = await replica({ tools });
    const viaSdk = await replica({ tools, env: { MCP_OTEL: "true" } });
    const built = vi.spyOn(McpServer.prototype, "connect");
    for (const name of [...tools.map((each) => each.name), "unknown"]) {
      for (const args of [{}, JSON.parse('{"__proto__":1}')]) {
        const ask = async ({ post }) => {
          built.mockClear();
          const response = await post(
            "tools/call",
            { name, arguments: args, _meta: { progressToken: "p" } },
            { era },
          );
          const { status, headers } = response;
          const body =
            status === 403 ? headers.get("www-authenticate") : await messagesOf(response);
          return [built.mock.calls.length, status, headers.get("content-type"), body];
        };
        const [servers, ...answer] = await ask(direct);
        expect(servers, name).toBe(0);
        expect(await ask(viaSdk), name).toEqual([1, ...answer]);
      }
    }
  },
);
