import { parseAccept } from "hono/utils/accept";
import { jsonResponse, type Reply } from "./replies.js";

/** Below the idle timeout of any proxy that we have seen. */
export const HEARTBEAT_MS = 2000;

/** What real clients send, which needs no parsing. */
const USUAL_ACCEPTS = [
  "application/json, text/event-stream",
  "text/event-stream, application/json",
];

export interface Accepted {
  json: boolean;
  stream: boolean;
}

/** The types of reply that a request's Accept header allows. A stream must be asked for by name. */
export function acceptedBy(header: string | null): Accepted {
  if (header && USUAL_ACCEPTS.includes(header)) return { json: true, stream: true };
  const types = parseAccept(header || "*/*").flatMap(({ type, q }) =>
    q > 0 ? type.toLowerCase() : [],
  );
  const json = ["application/json", "application/*", "*/*"].some((type) => types.includes(type));
  return {
    json,
    stream: types.includes("text/event-stream") || (!json && types.includes("text/*")),
  };
}

/**
 * The reply to one POST. It is JSON, unless a notification or a heartbeat is due before the result:
 * then it becomes an event stream. A proxy would cut the connection of a tool that stays silent.
 */
export class Responder {
  /** Settles as soon as the first byte can be sent. */
  readonly reply: Promise<Reply>;
  #resolve!: (reply: Reply) => void;
  #stream?: ReadableStreamDefaultController<Uint8Array>;
  #heartbeat?: ReturnType<typeof setInterval>;
  #ended = false;

  constructor(readonly accepted: Accepted) {
    this.reply = new Promise((resolve) => (this.#resolve = resolve));
  }

  /** Starts the heartbeat. Until then the reply can still be any status, however long it takes. */
  keepAlive(): void {
    if (this.accepted.stream && !this.#ended) {
      this.#heartbeat = setInterval(() => this.#write(": working\n\n"), HEARTBEAT_MS);
    }
  }

  /** False if the client accepts neither type. The SDK then decides whether to refuse it. */
  get isAcceptable(): boolean {
    return this.accepted.json || this.accepted.stream;
  }

  /** Sends a notification, or a request, ahead of the result. */
  send(message: object): void {
    this.#write(event(JSON.stringify(message)));
  }

  /** Ends the reply with these JSON-RPC responses. A cancelled request has none. */
  finish(responses: string[], { status = 200, isBatch = false, headers }: Finish = {}): void {
    const needsStream = !this.accepted.json || responses.length === 0;
    if (this.#stream || (needsStream && this.accepted.stream && status === 200)) {
      this.#write(responses.map(event).join(""), headers);
      if (!this.#ended) this.#stream?.close();
      this.#end();
    } else if (responses.length === 0) {
      this.replace(new Response(null, { status: 202 }));
    } else {
      const json = isBatch ? `[${responses.join(",")}]` : responses[0]!;
      this.replace(status === 200 && !headers ? json : jsonResponse(json, status, headers));
    }
  }

  /** Answers with something other than a JSON-RPC response, if no stream has begun. */
  replace(reply: Reply): void {
    if (this.#stream) return;
    this.#end();
    this.#resolve(reply);
  }

  #write(text: string, headers?: Record<string, string>): void {
    if (this.#ended) return;
    if (!this.#stream) {
      const body = new ReadableStream<Uint8Array>({
        start: (controller) => void (this.#stream = controller),
        cancel: () => this.#end(),
      });
      this.#resolve(new Response(body, { headers: { ...STREAM_HEADERS, ...headers } }));
    }
    this.#stream!.enqueue(new TextEncoder().encode(text));
  }

  #end(): void {
    this.#ended = true;
    clearInterval(this.#heartbeat);
  }
}

interface Finish {
  status?: number;
  isBatch?: boolean;
  headers?: Record<string, string>;
}

const STREAM_HEADERS = {
  "content-type": "text/event-stream",
  "cache-control": "no-cache, no-transform",
  "x-accel-buffering": "no",
};

function event(json: string): string {
  return `event: message\ndata: ${json}\n\n`;
}
