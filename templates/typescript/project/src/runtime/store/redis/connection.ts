import { hash } from "node:crypto";
import { isIP } from "node:net";
import { createClient, ErrorReply } from "@redis/client";
import { checkFormat, TIMEOUT_MS } from "../backend.js";
import { FORMAT_VERSION } from "../store.js";
import { within } from "../time.js";
import { prelude } from "./statements.js";

interface Client {
  sendCommand(command: string[]): Promise<unknown>;
  destroy(): void;
}

export interface Script {
  text: string;
  sha: string;
}

export function script(body: string): Script {
  const text = prelude + body;
  return { text, sha: hash("sha1", text) };
}

/** One connection to Redis. When it breaks, the next command makes a new one. */
export class Connection {
  #current?: { client: Client; ready: Promise<void> };
  #closed = false;

  constructor(
    private readonly url: string,
    private readonly formatKey: string,
  ) {}

  async send<T>(command: string[], timeoutMs: number = TIMEOUT_MS): Promise<T> {
    if (this.#closed) throw new Error("it is closed");
    const { client, ready } = (this.#current ??= this.#connect());
    try {
      const reply = ready.then(() => client.sendCommand(command) as Promise<T>);
      return await within(timeoutMs, reply);
    } catch (error) {
      // Silence may be a dead connection, and READONLY a primary that has been replaced.
      if (!(error instanceof ErrorReply) || error.message.includes("READONLY")) this.#drop(client);
      throw error;
    }
  }

  async evaluate<T>({ sha, text }: Script, keys: string[], args: string[]): Promise<T> {
    const rest = [`${keys.length}`, ...keys, ...args];
    try {
      return await this.send<T>(["EVALSHA", sha, ...rest]);
    } catch (error) {
      if (!(error as Error).message.startsWith("NOSCRIPT")) throw error;
      return this.send<T>(["EVAL", text, ...rest]);
    }
  }

  close(): void {
    this.#closed = true;
    this.#drop(this.#current?.client);
  }

  #connect(): { client: Client; ready: Promise<void> } {
    const { protocol, hostname } = new URL(this.url);
    // Hosted services choose the certificate and the database by the TLS server name.
    const named = protocol === "rediss:" && !isIP(hostname.replace(/^\[|\]$/g, ""));
    const socket = named
      ? ({ reconnectStrategy: false, tls: true, servername: hostname } as const)
      : ({ reconnectStrategy: false } as const);
    const client = createClient({ url: this.url, socket, RESP: 2, disableClientInfo: true });
    // The commands that are under way get the error themselves.
    client.on("error", () => this.#drop(client));
    const ready = client.connect().then(async () => {
      const found = await client.sendCommand(["GET", this.formatKey]);
      if (found !== null) checkFormat(found);
      else await client.sendCommand(["SET", this.formatKey, `${FORMAT_VERSION}`, "NX"]);
    });
    ready.catch(() => this.#drop(client));
    return { client, ready };
  }

  #drop(client: Client | undefined): void {
    if (this.#current?.client === client) this.#current = undefined;
    client?.destroy();
  }
}
