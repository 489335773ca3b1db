import { join } from "node:path";
import { installed } from "../install.js";

const message = (block, delta, stop_reason, index) => [
  {
    type: "message_start",
    message: {
      id: `msg_${index}`,
      type: "message",
      role: "assistant",
      model: "scripted",
      content: [],
      usage: { input_tokens: 1, output_tokens: 1 },
    },
  },
  { type: "content_block_start", index: 0, content_block: block },
  { type: "content_block_delta", index: 0, delta },
  { type: "content_block_stop", index: 0 },
  { type: "message_delta", delta: { stop_reason }, usage: { output_tokens: 1 } },
  { type: "message_stop" },
];

const blocksOf = (content) =>
  typeof content === "string" ? [{ type: "text", text: content }] : content;

const api = {
  isTurn: (url, body) => /^\/v1\/messages(\?|$)/.test(url) && body.tools?.length > 0,
  results: ({ messages }) =>
    messages
      .flatMap(({ content }) => blocksOf(content))
      .filter(({ type }) => type === "tool_result")
      .map(({ content }) => blocksOf(content))
      .map((blocks) => ({
        text: blocks.flatMap(({ text }) => text ?? []).join("\n"),
        images: blocks.filter(({ type }) => type === "image").length,
      })),
  callEvents: (name, args, index) =>
    message(
      { type: "tool_use", id: `toolu_${index}`, name: `mcp__shop__${name}`, input: {} },
      { type: "input_json_delta", partial_json: JSON.stringify(args) },
      "tool_use",
      index,
    ),
};

function start({ home, write, spawn, modelUrl, server, userUrl, timeoutSeconds }) {
  write("mcp.json", {
    mcpServers: { shop: { type: server.url ? "http" : "stdio", ...server } },
  });
  // Without a terminal, this hook is the only way to answer a question.
  const hook = { type: "http", url: userUrl };
  write(".claude/settings.json", { hooks: { Elicitation: [{ hooks: [hook] }] } });
  const config = ["--mcp-config", join(home, "mcp.json"), "--strict-mcp-config"];
  const child = spawn(
    installed(`@anthropic-ai/claude-code-${process.platform}-${process.arch}/claude`),
    ["-p", "Go.", ...config, "--allowedTools", "mcp__shop"],
    {
      ANTHROPIC_BASE_URL: modelUrl,
      ANTHROPIC_API_KEY: "dummy",
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
      ENABLE_TOOL_SEARCH: "false",
      MCP_TOOL_TIMEOUT: String(timeoutSeconds * 1000),
    },
  );
  child.stdin.end();
  return { child, interrupt: () => child.kill("SIGINT") };
}

export const claudeCode = {
  name: "Claude Code",
  api,
  start,
  readQuestion: ({ message, requested_schema }) => ({ message, schema: requested_schema }),
  writeAnswer: (answer) => ({ hookSpecificOutput: { hookEventName: "Elicitation", ...answer } }),
};
