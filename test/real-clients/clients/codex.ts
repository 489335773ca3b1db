import { createInterface } from "node:readline";
import { stringify } from "smol-toml";
import { installed } from "../install.js";

const response = (item, index) => [
  { type: "response.output_item.done", item },
  { type: "response.completed", response: { id: `resp_${index}` } },
];

const api = {
  isTurn: (url) => url === "/v1/responses",
  results: ({ input }) =>
    input
      .filter(({ type }) => type?.endsWith("_call_output"))
      .map(({ output }) => (typeof output === "string" ? [{ text: output }] : output))
      .map((parts) => ({
        text: parts.flatMap(({ text }) => text ?? []).join("\n"),
        images: parts.filter(({ type }) => type === "input_image").length,
      })),
  callEvents: (name, args, index) =>
    response(
      {
        type: "function_call",
        call_id: `call_${index}`,
        namespace: "mcp__shop",
        name,
        arguments: JSON.stringify(args),
      },
      index,
    ),
};

/** Code mode puts no tool in the prompt. A script finds them in the variable of this name. */
export const ALL_TOOLS = "ALL_TOOLS";

/** In code mode, the model calls tools from a script, and sees what that script prints. */
const codeModeApi = {
  ...api,
  callEvents(name, args, index) {
    const script = `// @exec: {"yield_time_ms": 120000}
      const { content, ...rest } = await tools.mcp__shop__${name}(${JSON.stringify(args)});
      if (rest.structuredContent) text(rest.structuredContent);
      else for (const block of content) block.type === "image" ? image(block) : text(block.text);`;
    const input =
      name === ALL_TOOLS
        ? `text(${ALL_TOOLS}.filter(({ name }) => name.includes("shop")))`
        : script;
    return response(
      { type: "custom_tool_call", call_id: `call_${index}`, name: "exec", input },
      index,
    );
  },
};

/** `codex exec` cancels every question, so this drives `codex app-server`, as Codex's apps do. */
const starter = (settings) => (run) => {
  const { write, spawn, modelUrl, server, era, user, timeoutSeconds } = run;
  const { headers: http_headers, ...entry } = server;
  const config = {
    model_provider: "mock",
    check_for_update_on_startup: false,
    analytics: { enabled: false },
    // Over HTTP, Codex tries the modern era only with this switch.
    features: {
      plugins: false,
      apps: false,
      ...(server.url && { mcp_2026_07_28: era === "modern" }),
    },
    model_providers: {
      mock: {
        name: "mock",
        base_url: `${modelUrl}/v1`,
        env_key: "MOCK_KEY",
        wire_api: "responses",
      },
    },
    mcp_servers: {
      shop: {
        ...entry,
        http_headers,
        required: true,
        default_tools_approval_mode: "approve",
        startup_timeout_sec: 60,
        tool_timeout_sec: timeoutSeconds,
      },
    },
    ...settings,
  };
  write(".codex/config.toml", stringify(config));
  const child = spawn(process.execPath, [installed("@openai/codex/bin/codex.js"), "app-server"], {
    MOCK_KEY: "dummy",
  });
  const send = (message) => child.stdin.write(`${JSON.stringify(message)}\n`);
  const turn = {};
  send({
    id: "init",
    method: "initialize",
    params: { clientInfo: { name: "test", version: "1" } },
  });
  createInterface(child.stdout).on("line", (line) => {
    const { id, method, params, result, error } = JSON.parse(line);
    if (method === "mcpServer/elicitation/request") {
      send({ id, result: user.ask({ message: params.message, schema: params.requestedSchema }) });
    } else if (error || method === "turn/completed") {
      child.stdin.end();
    } else if (id === "init") {
      send({ method: "initialized" });
      send({ id: "thread", method: "thread/start", params: {} });
    } else if (id === "thread") {
      turn.threadId = result.thread.id;
      const input = [{ type: "text", text: "Go." }];
      send({ id: "turn", method: "turn/start", params: { ...turn, input } });
    } else if (id === "turn") {
      turn.turnId = result.turn.id;
    }
  });
  return { child, interrupt: () => send({ id: "stop", method: "turn/interrupt", params: turn }) };
};

export const codex = { name: "Codex", api, start: starter({ model: "scripted" }) };

/** Codex's default model uses code mode. */
export const codexCodeMode = { name: "Codex in code mode", api: codeModeApi, start: starter({}) };

/** With these settings, Codex accepts a form without required fields, and asks nobody. */
export const codexUnattended = {
  name: "Codex with full access and no approvals",
  api,
  start: starter({
    model: "scripted",
    approval_policy: "never",
    sandbox_mode: "danger-full-access",
  }),
};
