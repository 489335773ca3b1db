import fc from "fast-check";
import { message, wire } from "./wire.js";

const odd = fc.oneof(
  fc.constantFrom(
    undefined,
    null,
    0,
    -1,
    1.5,
    1e300,
    "",
    "x",
    "__proto__",
    "constructor",
    true,
    [],
    {},
    [{}],
  ),
  fc.constantFrom("2026-07-28", "2025-11-25", "2027-01-01", "tools/call", "tools/list", "ping"),
  fc.jsonValue({ maxDepth: 2 }),
);
const meta = (name) => ["params", "_meta", name];
const places = fc.constantFrom(
  ["id"],
  ["jsonrpc"],
  ["method"],
  ["params"],
  ["extra"],
  ["result"],
  ...["name", "arguments", "_meta", "task", "requestState", "inputResponses", "cursor"].map(
    (key) => ["params", key],
  ),
  ["params", "arguments", "any"],
  ...["progressToken", "traceparent", "other"].map(meta),
  ...["protocolVersion", "clientInfo", "clientCapabilities", "logLevel", "related-task"].map(
    (key) => meta(`io.modelcontextprotocol/${key}`),
  ),
  [...meta("io.modelcontextprotocol/clientCapabilities"), "elicitation"],
  [...meta("io.modelcontextprotocol/clientCapabilities"), "extensions"],
);
const header = fc.tuple(
  fc.constantFrom(
    "mcp-protocol-version",
    "mcp-method",
    "mcp-name",
    "accept",
    "content-type",
    "mcp-session-id",
  ),
  fc.constantFrom(
    undefined,
    "",
    "x",
    "2026-07-28",
    "2025-06-18",
    "2027-01-01",
    "tools/list",
    "application/json",
    "text/event-stream",
    "*/*",
    "=?base64?dGFrZV9saXN0?=",
  ),
);

/** Requests that are a few changes away from a correct one, as `fetch` options. */
export function oddRequests(token, count, seed) {
  const request = fc.record({
    era: fc.constantFrom("modern", "legacy"),
    method: fc.constantFrom("tools/call", "tools/call", "tools/call", "tools/list"),
    changes: fc.array(fc.tuple(places, odd), { maxLength: 2 }),
    headers: fc.oneof(
      { weight: 3, arbitrary: fc.constant([]) },
      fc.array(header, { maxLength: 2 }),
    ),
    progressToken: fc.constantFrom(undefined, 0, "token"),
    form: fc.constantFrom(...Array(10).fill("single"), "batch", "cut"),
  });
  return fc
    .sample(request, { numRuns: count, seed })
    .map(({ era, method, changes, headers, progressToken, form }) => {
      const params =
        method === "tools/call" ? { name: "take_list", arguments: { list: ["a"] } } : {};
      const body = structuredClone(
        message(method, { ...params, _meta: { progressToken } }, { era }),
      );
      for (const [path, value] of changes) {
        let parent = body;
        for (const key of path.slice(0, -1)) {
          if (typeof parent[key] !== "object" || !parent[key]) parent[key] = {};
          parent = parent[key];
        }
        parent[path.at(-1)] = structuredClone(value);
      }
      const text = JSON.stringify(form === "batch" ? [body, { ...body, id: 2 }] : body);
      return wire(method, params, {
        era,
        token,
        headers: Object.fromEntries(headers),
        body: form === "cut" ? text.slice(0, -7) : text,
      });
    });
}
