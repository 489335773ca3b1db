// The requests that clients.suite.ts recorded from real clients must take the runtime's fast path.
import { afterEach, describe, expect, it, vi } from "vitest";
import { DirectPath } from "../../templates/typescript/project/src/runtime/mcp/direct.js";
import { replica, tokens, tool } from "../runtime/support.js";
import { recorded } from "./recording.js";

const overHttp = Object.entries(recorded()).filter(([title]) => title.includes(", http, "));

afterEach(() => vi.restoreAllMocks());

it("has the requests of each client", () => {
  const names = new Set(overHttp.map(([title]) => title.split(",")[0]));
  expect([...names]).toEqual(expect.arrayContaining(["Claude Code", "Codex", "Gemini CLI"]));
});

describe.each(overHttp)("%s", (_title, samples) => {
  it.each([
    ["tools/list", { tools: [{ name: "create_basket" }] }],
    ["tools/call", { content: [{ text: "made" }] }],
  ])("has %s answered directly, as JSON", async (method, result) => {
    const server = await replica({
      tools: [tool("read", () => "made", { name: "create_basket" })],
    });
    const post = ({ headers, body }, more) =>
      server.fetch("/mcp", {
        method: "POST",
        headers: { ...headers, ...more, authorization: `Bearer ${tokens.ann}` },
        body: JSON.stringify(body),
      });
    const opened = samples.initialize && (await post(samples.initialize));
    const session = opened && { "mcp-session-id": opened.headers.get("mcp-session-id") };

    const direct = vi.spyOn(DirectPath.prototype, "answer");
    const response = await post(samples[method], session);
    expect(direct).toHaveBeenCalledOnce();
    expect(await response.json()).toMatchObject({ result });
  });
});
