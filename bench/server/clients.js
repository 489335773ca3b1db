// Plays the requests that real clients were recorded to send, and verifies every reply.
import { readFileSync } from "node:fs";
import { request } from "node:http";

export const TOKEN = "benchmark-token-0123456789";

const recorded = JSON.parse(
  readFileSync(new URL("../../test/real-clients/requests.json", import.meta.url), "utf8"),
);
const CLIENTS = {
  modern: ["Claude Code", "Codex"],
  legacy: ["Claude Code", "Codex", "Gemini CLI"],
};
const INITIALIZED = { jsonrpc: "2.0", method: "notifications/initialized" };
let sent = 0;

/** The messages that a client sends over stdio, up to its first tool list. */
export function stdioOpening(era) {
  const requests = recorded[`Claude Code, stdio, ${era}`];
  const handshake =
    era === "modern" ? [requests["server/discover"].body] : [requests.initialize.body, INITIALIZED];
  return [...handshake, requests["tools/list"].body];
}

function post(port, agent, headers, body) {
  return new Promise((resolve, reject) => {
    const options = { host: "127.0.0.1", port, path: "/mcp", method: "POST", headers, agent };
    request(options, (response) => {
      let text = "";
      response.setEncoding("utf8").on("data", (chunk) => (text += chunk));
      response.on("end", () => resolve({ text, headers: response.headers }));
    })
      .on("error", reject)
      .end(JSON.stringify(body));
  });
}

/** Each recorded client of the era, after its handshake with the server on `port`. */
export async function connectClients(port, era) {
  const clients = [];
  for (const name of CLIENTS[era]) {
    const requests = recorded[`${name}, http, ${era}`];
    const added = { authorization: `Bearer ${TOKEN}` };
    if (era === "legacy") {
      const { headers, body } = requests.initialize;
      const reply = await post(port, false, { ...headers, ...added }, body);
      if (reply.headers["mcp-session-id"])
        added["mcp-session-id"] = reply.headers["mcp-session-id"];
      await post(port, false, { ...requests["tools/list"].headers, ...added }, INITIALIZED);
    }
    clients.push({ port, requests, added });
  }
  return clients;
}

/** One request of the workload's kind. Only its id, tool and arguments differ from the recording. */
export async function exchange({ port, requests, added }, agent, { kind, count, withoutToken }) {
  const id = ++sent;
  const query = `query-${id}`;
  const original = requests[kind === "list" ? "tools/list" : "tools/call"];
  const headers = { ...original.headers, ...added };
  const body = { ...original.body, id };
  if (kind !== "list") {
    const name = kind === "write" ? "tool_1" : "tool_0";
    const key = kind === "write" ? crypto.randomUUID() : undefined;
    const _meta = { ...body.params._meta, progressToken: withoutToken ? undefined : id };
    body.params = { ...body.params, name, arguments: { query, idempotency_key: key }, _meta };
    if (headers["mcp-name"]) headers["mcp-name"] = name;
  }

  const { text } = await post(port, agent, headers, body);
  const reply = JSON.parse(text.startsWith("{") ? text : (/^data: (.+)$/m.exec(text)?.[1] ?? "{}"));
  const { tools, isError, content } = reply.result ?? { isError: true };
  const isRight =
    kind === "list"
      ? tools?.length === count
      : !isError && content[0].text === JSON.stringify({ query, limit: 20 });
  if (!isRight || reply.id !== id) throw new Error(`Wrong reply: ${text.slice(0, 500)}`);
}
