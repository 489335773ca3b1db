// `list` and `call` talk to a server as an ordinary client does, so they use the SDK's client.
import type { Readable } from "node:stream";
import {
  Client,
  type ElicitRequest,
  type ElicitResult,
  InsufficientScopeError,
  StreamableHTTPClientTransport,
  type Transport,
} from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { keepTail } from "../check/child.js";
import type { Endpoint } from "../check/wire/http.js";
import { CommandError, messageOf, StepError } from "../core/errors.js";
import { interruption } from "../system/interrupt.js";
import { manifest } from "../system/own-package.js";

export type Address = ({ endpoint: Endpoint } | { command: string[]; cwd: string }) & {
  /** The end of the stderr of an HTTP server that we started. */
  log?(): string;
  /** What to try when a tool is missing or forbidden. */
  scopeAdvice?: string;
};

export type Answerer = (question: ElicitRequest["params"]) => Promise<ElicitResult>;

/** A legacy server may say nothing to the modern era's first request. */
const STDIO_PROBE_MS = 5000;

export interface Connection {
  client: Client;
  /** The end of the server's stderr, if we started it. */
  log(): string;
}

function transportTo(address: Address): { transport: Transport; log(): string } {
  if ("endpoint" in address) {
    const { url, headers } = address.endpoint;
    const transport = new StreamableHTTPClientTransport(url, { requestInit: { headers } });
    return { transport, log: address.log ?? (() => "") };
  }
  const [command = "", ...args] = address.command;
  const env = process.env as Record<string, string>;
  const { cwd } = address;
  const transport = new StdioClientTransport({ command, args, cwd, env, stderr: "pipe" });
  return { transport, log: keepTail(transport.stderr as Readable) };
}

/** fetch says only "fetch failed", and keeps the reason among its causes. */
const rootCause = (error: unknown): unknown =>
  error instanceof Error && error.cause ? rootCause(error.cause) : error;

export function failure(
  what: string,
  error: unknown,
  log: string,
  scopeAdvice?: string,
): StepError {
  const { status } = error as { status?: number };
  const cause = rootCause(error);
  const lines = [`${what}: ${messageOf(error)}${cause === error ? "" : ` (${messageOf(cause)})`}`];
  if (status === 401) lines.push('Send a valid token: --header "Authorization: Bearer TOKEN".');
  if (scopeAdvice && (status === 403 || error instanceof InsufficientScopeError))
    lines.push(scopeAdvice);
  if (log) lines.push("The server's stderr:", log);
  return new StepError(lines.join("\n"));
}

/** Connects in whichever era the server speaks, runs `work`, and leaves no process behind. */
export async function withConnection<T>(
  address: Address,
  answer: Answerer,
  work: (connection: Connection) => Promise<T>,
): Promise<T> {
  const { transport, log } = transportTo(address);
  const probe = "command" in address ? { timeoutMs: STDIO_PROBE_MS } : {};
  const client = new Client(
    { name: "mcp-gen", version: manifest.version },
    { capabilities: { elicitation: { form: {} } }, versionNegotiation: { mode: "auto", probe } },
  );
  client.setRequestHandler("elicitation/create", ({ params }) => answer(params));
  let stage = "Cannot connect to the server";
  try {
    await client.connect(transport, { signal: interruption });
    stage = "The request failed";
    return await work({ client, log });
  } catch (error) {
    throw error instanceof CommandError ? error : failure(stage, error, log(), address.scopeAdvice);
  } finally {
    if (transport instanceof StreamableHTTPClientTransport) {
      // A legacy session that cannot be ended expires by itself.
      await transport.terminateSession().catch(() => {});
    }
    await client.close();
    await transport.close();
  }
}
