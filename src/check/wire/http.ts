import { once } from "node:events";
import { request as plain, type IncomingMessage } from "node:http";
import { request as secure } from "node:https";
import { createParser } from "eventsource-parser";
import { interruption } from "../../system/interrupt.js";
import { Halt } from "../findings.js";
import { asObject, type JsonObject } from "../../core/json.js";
import { type Language, languageOfHeaders } from "../language.js";
import { quote } from "../text.js";
import {
  answers,
  type Message,
  Meter,
  type Reply,
  responseTo,
  versionKey,
  type Wire,
} from "./wire.js";

export type Headers = Record<string, string>;

export interface Endpoint {
  url: URL;
  /** Their names are in lower case. */
  headers: Headers;
}

export interface HttpReply extends Reply {
  status: number;
  headers: IncomingMessage["headers"];
  body?: string;
}

interface Exchange {
  method: string;
  url?: URL;
  headers?: Headers;
  message?: Message;
  /** A GET may open a stream that never ends. */
  headersOnly?: boolean;
  seconds?: number;
}

/** It uses node:http because fetch will not send a Host header of our choice. */
export class HttpWire implements Wire {
  /** The session id that the server gave, if any. */
  session?: string;
  language?: Language;
  readonly asked: Message[] = [];
  readonly #meter = new Meter();
  readonly #deadline: number;
  #legacyHeaders: Headers = {};
  readonly #pending = new Set<AbortController>();
  #lastId = 0;

  constructor(
    readonly endpoint: Endpoint,
    readonly timeout: number,
  ) {
    this.#deadline = Date.now() + timeout * 1000;
  }

  async request(method: string, params?: JsonObject, seconds?: number): Promise<HttpReply> {
    const reply = await this.#post({ jsonrpc: "2.0", id: ++this.#lastId, method, params }, seconds);
    this.session ??= reply.headers["mcp-session-id"]?.toString();
    this.language ??= languageOfHeaders(reply.headers);
    const { protocolVersion } = asObject(reply.result);
    if (method === "initialize" && typeof protocolVersion === "string") {
      this.#legacyHeaders = { "mcp-protocol-version": protocolVersion };
      if (this.session) this.#legacyHeaders["mcp-session-id"] = this.session;
    }
    return reply;
  }

  notify(method: string): Promise<unknown> {
    return this.#post({ jsonrpc: "2.0", method });
  }

  /** From here on it sends its legacy requests as Gemini CLI does. */
  dropVersionHeader(): void {
    delete this.#legacyHeaders["mcp-protocol-version"];
  }

  /** Gives up unanswered requests, and frees the legacy session that this wire opened. */
  async close(): Promise<void> {
    for (const pending of this.#pending) pending.abort();
    if (!this.#legacyHeaders["mcp-session-id"]) return;
    const request = {
      method: "DELETE",
      headers: this.#legacyHeaders,
      headersOnly: true,
      seconds: 2,
    };
    await this.exchange(request).catch(() => {});
  }

  #post(message: Message, seconds?: number): Promise<HttpReply> {
    const { _meta, uri, name = uri } = message.params ?? {};
    const version = asObject(_meta)[versionKey];
    const headers: Headers = {
      "content-type": "application/json",
      accept: "application/json, text/event-stream",
      ...this.#legacyHeaders,
    };
    if (typeof version === "string") {
      Object.assign(headers, { "mcp-protocol-version": version, "mcp-method": message.method });
      if (typeof name === "string") {
        const encoded = `=?base64?${Buffer.from(name).toString("base64")}?=`;
        headers["mcp-name"] = /^[\w.-]+$/.test(name) ? name : encoded;
      }
    }
    return this.exchange({
      method: "POST",
      headers,
      message,
      seconds,
      headersOnly: message.id === undefined || message.method === undefined,
    });
  }

  async exchange(exchange: Exchange): Promise<HttpReply> {
    const { method, message, seconds } = exchange;
    const ms = seconds ? seconds * 1000 : this.#deadline - Date.now();
    const late = AbortSignal.timeout(Math.max(0, Math.ceil(ms)));
    const pending = new AbortController();
    this.#pending.add(pending);
    let response: IncomingMessage | undefined;
    try {
      response = await this.#send(exchange, AbortSignal.any([late, pending.signal, interruption]));
      const head = { status: response.statusCode ?? 0, headers: response.headers };
      return exchange.headersOnly
        ? head
        : { ...head, ...(await this.#read(response, message?.id)) };
    } catch (error) {
      interruption.throwIfAborted();
      if (error instanceof Halt) throw error;
      const what = message?.method ?? method;
      if (late.aborted) {
        throw new Halt({
          id: "no-answer",
          seen: `No answer to ${what} in ${seconds ?? this.timeout} s`,
        });
      }
      const { code, message: reason } = error as NodeJS.ErrnoException;
      throw new Halt({ id: "http-unreachable", seen: `${what} failed: ${quote(reason || code)}` });
    } finally {
      this.#pending.delete(pending);
      response?.destroy();
    }
  }

  /** Follows one redirect within the server, as from /mcp to /mcp/, and none to another. */
  async #send(exchange: Exchange, signal: AbortSignal, follow = true): Promise<IncomingMessage> {
    const { method, message, url = this.endpoint.url } = exchange;
    const headers = { ...exchange.headers, ...this.endpoint.headers };
    const request = (url.protocol === "https:" ? secure : plain)(url, {
      method,
      headers,
      signal,
      agent: false,
    });
    request.on("error", () => {}).end(message && JSON.stringify(message));
    const [response] = (await once(request, "response")) as [IncomingMessage];
    const next = URL.parse(response.headers.location ?? "", url.href);
    if (!follow || ![307, 308].includes(response.statusCode ?? 0) || next?.origin !== url.origin)
      return response;
    response.destroy();
    return this.#send({ ...exchange, url: next }, signal, false);
  }

  async #read(response: IncomingMessage, id: unknown): Promise<Reply & { body?: string }> {
    const { "content-type": type = "", location } = response.headers;
    let found: Message | undefined;
    const take = (text: string): void => {
      const message = this.#meter.parse(text);
      if (message && answers(message, id)) found ??= message;
      if (message?.method === undefined || message.id === undefined) return;
      this.asked.push(message);
      // If the response does not arrive, the request that waits for it gets the finding.
      this.#post(responseTo(message)).catch(() => {});
    };
    const events = /^text\/event-stream/i.test(type)
      ? createParser({ onEvent: ({ data }) => take(data) })
      : undefined;
    let body = "";
    for await (const text of response.setEncoding("utf8")) {
      this.#meter.add(text);
      body += text;
      events?.feed(text);
      if (found) break;
    }
    if (/^application\/json/i.test(type)) take(body);
    if (found) return { result: found.result, error: found.error };
    if (location) return { body, other: `a redirect to ${quote(location)}` };
    return { body, other: body ? `${quote(body)} of type ${quote(type)}` : "an empty body" };
  }
}
