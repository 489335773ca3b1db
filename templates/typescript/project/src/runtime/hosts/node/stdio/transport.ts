import type { Readable } from "node:stream";
import type { Settings } from "../../../engine/settings.js";
import { readLine, type JSONRPCMessage, type Transport } from "../../../mcp/lines.js";
import { clipError } from "../../../mcp/messages.js";

const NEWLINE = 10;
/** A line over MCP_MAX_BODY_BYTES gets an error. At this many times that, the connection ends. */
const DISCONNECT_FACTOR = 4;

/** One JSON-RPC message per line. The SDK's own transport drops a line that it cannot read. */
export class LineTransport implements Transport {
  onmessage?: (message: JSONRPCMessage) => void;
  onclose?: () => void;
  /** Settles when the connection ends, with the reason if that was the client's fault. */
  readonly closed: Promise<string | undefined>;
  #resolveClosed!: (problem?: string) => void;
  #chunks: Buffer[] = [];
  #bytes = 0;

  constructor(
    private readonly input: Readable,
    private readonly write: (text: string, done: () => void) => unknown,
    private readonly settings: Settings,
  ) {
    this.closed = new Promise((resolve) => (this.#resolveClosed = resolve));
  }

  async start(): Promise<void> {
    this.input.on("data", this.#read);
    for (const event of ["end", "error"]) this.input.on(event, () => void this.close());
  }

  send(message: JSONRPCMessage): Promise<void> {
    return new Promise((resolve) => this.write(`${JSON.stringify(clipError(message))}\n`, resolve));
  }

  async close(problem?: string): Promise<void> {
    this.input.off("data", this.#read);
    this.#resolveClosed(problem);
    this.onclose?.();
  }

  readonly #read = (chunk: Buffer): void => {
    const maxBytes = DISCONNECT_FACTOR * this.settings.MCP_MAX_BODY_BYTES;
    for (let start = 0; start < chunk.length;) {
      const newline = chunk.indexOf(NEWLINE, start);
      const end = newline < 0 ? chunk.length : newline;
      this.#chunks.push(chunk.subarray(start, end));
      this.#bytes += end - start;
      if (this.#bytes > maxBytes) {
        return void this.close(`The client sent a line of more than ${maxBytes} bytes.`);
      }
      if (newline >= 0) this.#endLine();
      start = end + 1;
    }
  };

  #endLine(): void {
    const line = Buffer.concat(this.#chunks);
    this.#chunks = [];
    this.#bytes = 0;
    const text = line.toString().trim();
    if (text === "") return;
    const read = readLine(text, line.length, this.settings);
    if ("message" in read) this.onmessage?.(read.message);
    else void this.send(read.refusal);
  }
}
