// A correct server of both eras, on no SDK, so that a fault can change any one thing about it.

const version = "io.modelcontextprotocol/protocolVersion";
const capabilities = { tools: {} };

export const tool = (changes = {}) => ({
  name: "find_notes",
  description: "Find notes.",
  inputSchema: { type: "object", properties: { text: { type: "string" } } },
  annotations: { readOnlyHint: true },
  ...changes,
});

export const result = (value) => ({ result: value });
export const error = (code, message = "Refused") => ({ error: { code, message } });

export const correct = {
  name: "notes",
  eras: ["modern", "legacy"],
  tools: () => [tool(), tool({ name: "count_notes" })],
  list(era) {
    return result({ tools: this.tools(era) });
  },
  call: () => result({ content: [{ type: "text", text: "none" }] }),
  unknownTool: () => error(-32602),
  unknownVersion: () => error(-32022),
  missingMeta: () => error(-32602),
};

/** The reply to a message, without its id. Nothing is silence. */
export function answer(server, { id, method, params = {} }) {
  if (id === undefined || !method) return undefined;
  const meta = params._meta?.[version] && params._meta;
  const era = meta ? "modern" : "legacy";
  const serverInfo = { name: server.name, version: "1.0.0" };
  const { instructions } = server;
  if (!server.eras.includes(era)) return error(-32601, "Method not found");
  if (meta && meta[version] !== "2026-07-28") return server.unknownVersion();
  if (meta && !meta["io.modelcontextprotocol/clientCapabilities"]) return server.missingMeta();
  if (method === "initialize") {
    return result({ protocolVersion: "2025-11-25", capabilities, serverInfo, instructions });
  }
  if (method === "server/discover") {
    const _meta = { "io.modelcontextprotocol/serverInfo": serverInfo };
    return result({ supportedVersions: ["2026-07-28"], capabilities, instructions, _meta });
  }
  if (method === "tools/list") return server.list(era, params.cursor, params._meta);
  if (method !== "tools/call") return error(-32601, "Method not found");
  const isListed = server.tools(era).some(({ name }) => name === params.name);
  return isListed ? server.call(params) : server.unknownTool();
}
