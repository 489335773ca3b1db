// The main path over HTTP: a tool call or the tool list, answered without building an SDK server.
// This refuses nothing itself: whatever is in the least unusual is left to the SDK.
import {
  ProtocolError,
  ProtocolErrorCode,
  SERVER_INFO_META_KEY,
  SUPPORTED_PROTOCOL_VERSIONS,
} from "@modelcontextprotocol/server";
import { isObject } from "../store/json.js";
import { Eras } from "./eras.js";
import { clipError, type Message } from "./messages.js";
import type { Era, Peer } from "./peer.js";
import type { Protocol } from "./protocol.js";
import { LIST_CACHE, mirrorsHeaders } from "./sdk-server.js";

const MODERN = "2026-07-28";
const USUAL_PARAMS: Record<string, string[]> = {
  "tools/list": ["_meta"],
  "tools/call": ["name", "arguments", "_meta"],
};

export interface DirectReply {
  status: number;
  json: string;
}

export class DirectPath {
  readonly #eras = new Eras();
  readonly #serverInfo: object;
  /** How an ordinary result ends in the modern era. */
  readonly #modernEnd: string;
  /** The tools whose Mcp-Param-* headers the SDK must check. */
  readonly #mirroring: Set<string>;
  readonly #listJson = {
    modern: new WeakMap<object, string>(),
    legacy: new WeakMap<object, string>(),
  };

  constructor(private readonly protocol: Protocol) {
    const { info, tools } = protocol.engine;
    this.#serverInfo = { [SERVER_INFO_META_KEY]: info };
    this.#modernEnd = `,"resultType":"complete","_meta":${JSON.stringify(this.#serverInfo)}}`;
    this.#mirroring = new Set(
      [...tools].filter(([, tool]) => mirrorsHeaders(tool)).map(([name]) => name),
    );
  }

  mirrors(name: string): boolean {
    return this.#mirroring.has(name);
  }

  /** The era of a request that it can serve: one whose shape and headers are all as they should be. */
  eraOf(body: unknown, headers: Pick<Headers, "get">): Era | undefined {
    const { settings } = this.protocol.engine;
    if (!isObject(body) || body.id === undefined || settings.MCP_OTEL) return undefined;
    const { method = "", params = {} } = body as Message;
    if (typeof method !== "string") return undefined;
    const usual = Object.hasOwn(USUAL_PARAMS, method) && USUAL_PARAMS[method];
    if (!usual || !Object.keys(params).every((key) => usual.includes(key))) return undefined;
    const { name = null, arguments: args = {} } = params;
    if (method === "tools/call" && (typeof name !== "string" || !isObject(args))) return undefined;

    const version = headers.get("mcp-protocol-version") ?? undefined;
    const kind = this.#eras.of(body, version);
    if (kind === "modern") {
      const agrees = headers.get("mcp-method") === method && headers.get("mcp-name") === name;
      return version === MODERN && agrees && !this.#mirroring.has(name) ? kind : undefined;
    }
    const isKnown = version === undefined || SUPPORTED_PROTOCOL_VERSIONS.includes(version);
    return kind === "legacy" && isKnown && settings.MCP_LEGACY === "serve" ? kind : undefined;
  }

  async answer({ id, method = "", params = {} }: Message, peer: Peer): Promise<DirectReply> {
    const { engine, methods } = this.protocol;
    try {
      const result = await methods[method]!({ engine, peer, method, params });
      const json =
        method === "tools/list" ? this.#list(result, peer.era) : this.#json(result, peer.era);
      return { status: 200, json: `{"result":${json},"jsonrpc":"2.0","id":${JSON.stringify(id)}}` };
    } catch (error) {
      if (!(error instanceof ProtocolError)) throw error;
      const { code, message, data } = error;
      const json = JSON.stringify(
        clipError({ jsonrpc: "2.0", id, error: { code, message, data } }),
      );
      return {
        status: code === ProtocolErrorCode.MissingRequiredClientCapability ? 400 : 200,
        json,
      };
    }
  }

  #json(result: { _meta?: object }, era: Era): string {
    if (era === "legacy") return JSON.stringify(result);
    const isOrdinary = "content" in result && !("_meta" in result || "resultType" in result);
    if (isOrdinary) return JSON.stringify(result).slice(0, -1) + this.#modernEnd;
    return JSON.stringify({
      resultType: "complete",
      ...result,
      _meta: { ...result._meta, ...this.#serverInfo },
    });
  }

  #list(list: object, era: Era): string {
    let json = this.#listJson[era].get(list);
    if (json === undefined) {
      json = this.#json(era === "modern" ? { ...list, ...LIST_CACHE } : list, era);
      this.#listJson[era].set(list, json);
    }
    return json;
  }
}
