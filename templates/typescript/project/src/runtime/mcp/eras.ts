// Which era a request belongs to. The SDK decides, but asking it costs more than most tools do.
import { classifyInboundRequest } from "@modelcontextprotocol/server";
import { isObject } from "../store/json.js";
import type { Message } from "./messages.js";
import type { Era } from "./peer.js";

const REQUEST_FIELDS = ["jsonrpc", "id", "method", "params"];
/** The keys of `_meta` that the protocol defines, beside `progressToken`. Any other may hold anything. */
const RESERVED_PREFIX = "io.modelcontextprotocol/";
const MAX_REMEMBERED = 200;
const MAX_ENVELOPE_CHARS = 2000;

/**
 * A client sends the same envelope with each request: its version, name and capabilities. So the
 * SDK's verdict on one is remembered, and only what changes between requests is checked here.
 */
export class Eras {
  readonly #ofEnvelope = new Map<string, Era>();

  /** For `tools/call` and `tools/list`. Undefined if the request is not a valid one. */
  of(request: Message & { jsonrpc?: unknown }, versionHeader?: string): Era | undefined {
    const { jsonrpc, id, params = {} } = request;
    if (jsonrpc !== "2.0" || !isId(id) || !isObject(params)) return undefined;
    for (const field in request) if (!REQUEST_FIELDS.includes(field)) return undefined;
    const { _meta: meta = {} } = params;
    if (!isObject(meta)) return undefined;
    if (meta.progressToken !== undefined && !isId(meta.progressToken)) return undefined;

    const parts: unknown[] = [versionHeader];
    for (const key in meta) if (key.startsWith(RESERVED_PREFIX)) parts.push(key, meta[key]);
    const envelope = JSON.stringify(parts);
    const known = this.#ofEnvelope.get(envelope);
    if (known) return known;

    const { kind } = classifyInboundRequest({
      httpMethod: "POST",
      protocolVersionHeader: versionHeader,
      body: request,
    });
    if (kind !== "modern" && kind !== "legacy") return undefined;
    if (this.#ofEnvelope.size >= MAX_REMEMBERED) this.#ofEnvelope.clear();
    if (envelope.length <= MAX_ENVELOPE_CHARS) this.#ofEnvelope.set(envelope, kind);
    return kind;
  }
}

function isId(value: unknown): boolean {
  return typeof value === "string" || Number.isSafeInteger(value);
}
