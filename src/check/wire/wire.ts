import { Halt } from "../findings.js";
import {
  asObject,
  isObject,
  isTooDeep,
  type JsonObject,
  maxDepth,
  tryParse,
} from "../../core/json.js";
import { limits } from "../limits.js";
import { count, quote } from "../text.js";

// The SDK's client is no use here: it hides the faults that we look for, and sends no bad request.

export interface Message {
  jsonrpc: "2.0";
  id?: unknown;
  method?: string;
  params?: JsonObject;
  result?: unknown;
  error?: unknown;
}

export interface Reply {
  result?: unknown;
  error?: unknown;
  /** Over HTTP: the status, and what came in place of a JSON-RPC reply. */
  status?: number;
  other?: string;
}

/** One connection to a server. A request throws `Halt` if no reply can come. */
export interface Wire {
  /** With `seconds` it has a deadline of its own, in place of the connection's. */
  request(method: string, params?: JsonObject, seconds?: number): Promise<Reply>;
  notify(method: string): Promise<unknown>;
  /** The requests that the server has sent us. */
  readonly asked: Message[];
}

const ownResults: Record<string, JsonObject> = {
  ping: {},
  "roots/list": { roots: [] },
  "elicitation/create": { action: "cancel" },
};

/** Our response to a server's request: that of a client with no roots, no user and no model. */
export const responseTo = ({ id, method = "" }: Message): Message =>
  Object.hasOwn(ownResults, method)
    ? { jsonrpc: "2.0", id, result: ownResults[method] }
    : { jsonrpc: "2.0", id, error: { code: -32601, message: "Method not found" } };

export const versionKey = "io.modelcontextprotocol/protocolVersion";

export function describe({ result, error, status, other }: Reply): string {
  const http = status && status !== 200 ? `HTTP ${status} with ` : "";
  if (error) return `${http}error ${quote(asObject(error).code)} ${quote(asObject(error).message)}`;
  if (result === undefined) return `${http}${other ?? "no result"}`;
  return `${http}the result ${quote(result)}`;
}

const flood = (what: string): Halt => new Halt({ id: "output-flood", seen: `It sent ${what}` });

/** Reads the messages of one connection, and holds it to the limits. */
export class Meter {
  #bytes = 0;
  #messages = 0;

  add(text: string): void {
    this.#bytes += Buffer.byteLength(text);
    if (this.#bytes > limits.bytes) throw flood(`over ${limits.bytes / 2 ** 20} MB`);
  }

  /** Undefined if the text is not JSON-RPC. */
  parse(text: string): Message | undefined {
    this.#messages += 1;
    if (this.#messages > limits.messages) throw flood(`over ${count(limits.messages, "message")}`);
    const value = tryParse(text);
    if (!isObject(value) || value.jsonrpc !== "2.0") return undefined;
    if (isTooDeep(value)) throw flood(`JSON over ${maxDepth} levels deep`);
    const isMessage = typeof value.method === "string" || "result" in value || "error" in value;
    return isMessage ? (value as unknown as Message) : undefined;
  }
}

/** An error with no id answers a request that the server could not read. */
export const answers = (message: Message, id: unknown): boolean =>
  message.method === undefined && (message.id === id || (message.id == null && "error" in message));
