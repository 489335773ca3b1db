import { installed } from "../install.js";

const candidate = (part) => [
  { candidates: [{ finishReason: "STOP", content: { role: "model", parts: [part] } }] },
];

const api = {
  isTurn: (url) => url.includes(":streamGenerateContent"),
  results: ({ contents }) =>
    contents
      .filter(({ parts }) => parts.some((part) => part.functionResponse))
      .map(({ parts }) => {
        const { response, parts: inner = [] } = parts.find(
          (part) => part.functionResponse,
        ).functionResponse;
        return {
          text: response.output ?? response.error,
          images: [...parts, ...inner].filter((part) => part.inlineData).length,
        };
      }),
  callEvents: (name, args) => candidate({ functionCall: { name: `mcp_shop_${name}`, args } }),
};

function start({ write, spawn, modelUrl, server, timeoutSeconds }) {
  const entry = { ...server, trust: true, timeout: timeoutSeconds * 1000 };
  write(".gemini/settings.json", {
    security: { auth: { selectedType: "gemini-api-key" } },
    privacy: { usageStatisticsEnabled: false },
    telemetry: { enabled: false },
    general: { enableAutoUpdate: false },
    mcpServers: { shop: server.url ? { type: "http", ...entry } : entry },
  });
  const child = spawn(
    process.execPath,
    [installed("@google/gemini-cli/bundle/gemini.js"), "-m", "gemini-3-pro-preview", "-p", "Go."],
    {
      GOOGLE_GEMINI_BASE_URL: modelUrl,
      GEMINI_API_KEY: "dummy",
      GEMINI_CLI_TRUST_WORKSPACE: "true",
      GEMINI_CLI_NO_RELAUNCH: "true",
    },
  );
  child.stdin.end();
  return { child, interrupt: () => child.kill("SIGINT") };
}

export const gemini = { name: "Gemini CLI", api, start };
