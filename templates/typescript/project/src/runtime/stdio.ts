import { Writable } from "node:stream";
import { INVALID_REQUEST } from "@modelcontextprotocol/server";
import { serveStdio, StdioServerTransport } from "@modelcontextprotocol/server/stdio";
import { z } from "zod";
import type { App } from "./app.js";
import { localCaller } from "./call/call.js";
import { clip, clipError, idOf, overLimit } from "./limits.js";
import { createServer } from "./server.js";

export const settings: z.ZodType = z.object({});

// The protocol keeps the real stdout and everyone else gets stderr. This happens on import, before
// the author's modules load, because some libraries print as they load.
const writeToClient = process.stdout.write.bind(process.stdout);
const protocol = new Writable({
  write: (chunk, _encoding, done) => void writeToClient(chunk, done),
});
process.stdout.on("error", (error) => protocol.destroy(error));
process.stdout.write = process.stderr.write.bind(process.stderr);

export async function serve(app: App, _settings: unknown, stop: Promise<string>): Promise<number> {
  const { log, settings: limits, work } = app;
  // A message a little over the limit gets an answer. An endless line can only end the connection.
  const maxBufferSize = 4 * limits.MCP_MAX_BODY_BYTES;
  const transport = new StdioServerTransport(process.stdin, protocol, { maxBufferSize });
  let exitCode = 0;
  serveStdio(() => createServer(app, localCaller(true)), {
    transport,
    legacy: limits.MCP_LEGACY,
    onerror(error) {
      if (!/maximum size/.test(error.message)) return log.warn(clip(error.message));
      log.error(`The client sent a line of more than ${maxBufferSize} bytes.`);
      exitCode = 1;
    },
  });

  // serveStdio has set its own handlers by now; ours go around them.
  const { onmessage, onclose } = transport;
  const send = transport.send.bind(transport);
  transport.send = (message) => send(clipError(message));
  transport.onmessage = (message) => {
    const problem = overLimit(message, limits);
    if (!problem) return onmessage?.(message);
    const error = { code: INVALID_REQUEST, message: problem };
    send({ jsonrpc: "2.0", id: idOf(message), error }).catch(() => {});
  };
  const clientGone = new Promise<void>((resolve) => {
    transport.onclose = () => resolve(onclose?.());
    process.stdin.on("error", () => void transport.close());
  });
  log.info("serving on stdio");

  void clientGone.then(() => work.stopAllButWrites());
  await Promise.race([clientGone, stop]);
  await work.drain(limits.MCP_DRAIN_SECONDS * 1000);
  return exitCode;
}
