export const TASKS = { extensions: { "io.modelcontextprotocol/tasks": {} } };
export const FORMS = { elicitation: { form: {} } };

export function message(method, params = {}, { era = "modern", capabilities = {}, id = 1 } = {}) {
  const envelope = {
    "io.modelcontextprotocol/protocolVersion": "2026-07-28",
    "io.modelcontextprotocol/clientInfo": { name: "test", version: "1" },
    "io.modelcontextprotocol/clientCapabilities": capabilities,
  };
  const _meta = era === "modern" ? { ...envelope, ...params._meta } : params._meta;
  return { jsonrpc: "2.0", id, method, params: { ...params, _meta } };
}

/** The `fetch` options of one request, as a correct client of that era sends it. */
export function wire(method, params = {}, options = {}) {
  const { era = "modern", token, signal, body } = options;
  const headers = {
    "content-type": "application/json",
    accept: "application/json, text/event-stream",
    authorization: token && `Bearer ${token}`,
    "mcp-protocol-version": era === "modern" ? "2026-07-28" : "2025-11-25",
    "mcp-method": era === "modern" ? method : undefined,
    "mcp-name": era === "modern" ? (params.name ?? params.uri ?? params.taskId) : undefined,
    ...options.headers,
  };
  return {
    method: "POST",
    signal,
    headers: Object.fromEntries(Object.entries(headers).filter(([, value]) => value !== undefined)),
    body: body ?? JSON.stringify(message(method, params, options)),
  };
}

export async function messagesOf(response) {
  const text = await response.text();
  if (!response.headers.get("content-type")?.includes("event-stream")) {
    return text ? [JSON.parse(text)].flat() : [];
  }
  return [...text.matchAll(/^data: (.+)$/gm)].map((line) => JSON.parse(line[1]));
}

export const cancelOf = (requestId) =>
  JSON.stringify({ jsonrpc: "2.0", method: "notifications/cancelled", params: { requestId } });
