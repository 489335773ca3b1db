import { createMcpHandler, McpServer } from "@modelcontextprotocol/server";
import { expect, it, vi } from "vitest";
import { oddRequests } from "./odd-requests.js";
import { replica, tokens, tool, z } from "./support.js";
import { messagesOf } from "./wire.js";

const input = z.object({ list: z.array(z.string()).optional() });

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
    const expected = await outcome(await plain.fetch(new Request("http://localhost/mcp", request)));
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
  expect(built).not.toHaveBeenCalled();
  expect(await rpc("tools/list", { _meta: { progressToken: 1 } }, { era })).toEqual(direct);
  expect(built).toHaveBeenCalledOnce();
});
