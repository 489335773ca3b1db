import type { IncomingMessage, ServerResponse } from "node:http";
import { sleep } from "../../../store/time.js";

const MB = 1024 * 1024;
/** All open requests together may be this many times MCP_MAX_BODY_BYTES. */
const BODIES_IN_FLIGHT = 32;
/** What an open request counts as at least, which caps their number too. */
const MIN_REQUEST_BYTES = 8192;

/** Above this many unsent bytes, new requests wait, and clients that have stalled are cut off. */
const MAX_UNSENT_BYTES = 64 * MB;
const STALLED_MS = 1000;
/** Above this many, the clients that have waited longest are cut off, however briefly that is. */
const HARD_MAX_UNSENT_BYTES = 192 * MB;
/** How long any client may take to read what is waiting for it. */
const SEND_WITHIN_MS = 60_000;
const CHECK_EVERY_MS = 100;

/** Bounds the memory that clients can hold: by what they send, and by what they do not read. */
export class MemoryBudget {
  readonly #maxRequestBytes: number;
  #requestBytes = 0;
  #unsentBytes = 0;
  /** Unsent bytes of clients that were cut off. They stay in memory until the socket has closed. */
  #closingBytes = 0;
  /** Each open response, and since when it has had unsent bytes. */
  readonly #open = new Map<ServerResponse, number | undefined>();

  constructor(private readonly maxBodyBytes: number) {
    this.#maxRequestBytes = BODIES_IN_FLIGHT * Math.max(maxBodyBytes, MB);
    setInterval(() => this.check(), CHECK_EVERY_MS).unref();
  }

  /** Counts a request until its response closes. False if there is no room for it. */
  admit({ method, headers, socket }: IncomingMessage, outgoing: ServerResponse): boolean {
    const declared = Math.min(Number(headers["content-length"] ?? Infinity), this.maxBodyBytes);
    // Probes must be answered even when the server is full.
    const bytes = method === "GET" || method === "HEAD" ? 0 : Math.max(MIN_REQUEST_BYTES, declared);
    if (this.#requestBytes + bytes > this.#maxRequestBytes) return false;
    this.#requestBytes += bytes;
    this.#open.set(outgoing, undefined);
    const release = (): void => {
      if (this.#open.delete(outgoing)) this.#requestBytes -= bytes;
      socket.off("close", release);
    };
    outgoing.on("close", release);
    // A pipelined response that is still queued when its socket dies emits no "close".
    socket.setMaxListeners(0).on("close", release);
    return true;
  }

  get isBackedUp(): boolean {
    return this.#unsentBytes + this.#closingBytes > MAX_UNSENT_BYTES;
  }

  async untilNotBackedUp(): Promise<void> {
    while (this.isBackedUp) await sleep(CHECK_EVERY_MS * Math.random());
  }

  /** Measures what is unsent, and cuts off the clients that hold too much of it for too long. */
  check(): void {
    const now = Date.now();
    const waiting: [ServerResponse, number][] = [];
    this.#unsentBytes = 0;
    for (const [response, since = now] of this.#open) {
      const unsent = response.req.socket.destroyed ? 0 : response.writableLength;
      this.#open.set(response, unsent > 0 ? since : undefined);
      if (unsent > 0) waiting.push([response, now - since]);
      this.#unsentBytes += unsent;
    }
    for (const [response, waitedMs] of waiting.sort((a, b) => b[1] - a[1])) {
      const allowedMs =
        this.#unsentBytes > HARD_MAX_UNSENT_BYTES
          ? 0
          : this.#unsentBytes > MAX_UNSENT_BYTES
            ? STALLED_MS
            : SEND_WITHIN_MS;
      if (waitedMs < allowedMs) break;
      this.#cutOff(response);
    }
  }

  #cutOff({ writableLength: bytes, req: { socket } }: ServerResponse): void {
    this.#unsentBytes -= bytes;
    this.#closingBytes += bytes;
    socket.once("close", () => (this.#closingBytes -= bytes)).destroy();
  }
}
