import { readFileSync, writeFileSync } from "node:fs";

const file = new URL("requests.json", import.meta.url);

/**
 * What the clients really send, as `{ "Codex, http, legacy": { "tools/call": { headers, body } } }`.
 * Over stdio there are no headers. Whoever replays a request adds `authorization`, and in the
 * legacy era the `mcp-session-id` that `initialize` gave.
 */
export const recorded = () => JSON.parse(readFileSync(file, "utf8"));

const METHODS = ["server/discover", "initialize", "tools/list", "tools/call"];
const PER_CONNECTION = ["host", "connection", "content-length", "authorization", "mcp-session-id"];

/** The first request of each method, with fixed values of the same length for ids and times. */
export function samplesOf(requests) {
  const samples = METHODS.flatMap((method) => {
    const { headers, body } = requests.find((each) => each.body?.method === method) ?? {};
    const kept = Object.entries(headers ?? {}).filter(([name]) => !PER_CONNECTION.includes(name));
    return body ? [[method, { headers: headers && Object.fromEntries(kept), body }]] : [];
  });
  const text = JSON.stringify(Object.fromEntries(samples))
    .replaceAll(/\w{8}(-\w{4}){3}-\w{12}/g, "00000000-0000-4000-8000-000000000000")
    .replaceAll(/\b\d{13}\b/g, "1800000000000");
  return JSON.parse(text);
}

export function record(title, samples) {
  writeFileSync(file, JSON.stringify({ ...recorded(), [title]: samples }));
}
