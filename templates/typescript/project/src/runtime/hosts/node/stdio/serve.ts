import { z } from "zod";
import { callerOf, LOCAL_USER } from "../../../engine/client.js";
import { serveConnection } from "../../../mcp/connection.js";
import type { Opened } from "../../open.js";
import { reserveStdout } from "../stdout.js";
import { LineTransport } from "./transport.js";

export const settings: z.ZodType = z.object({});

// The protocol keeps the real stdout and everyone else gets stderr. This happens on import, before
// the author's modules load, because some libraries print as they load.
const writeToClient = reserveStdout();

export async function serve({ protocol }: Opened, stop: Promise<string>): Promise<number> {
  const { log, settings: limits, inFlight } = protocol.engine;
  const transport = new LineTransport(process.stdin, writeToClient, limits);
  process.stdout.on("error", () => void transport.close());
  serveConnection(protocol, callerOf(LOCAL_USER, {}, true), transport);
  log.info("serving on stdio");

  let exitCode = 0;
  const clientGone = transport.closed.then((problem) => {
    if (problem) log.error(problem);
    exitCode = problem ? 1 : 0;
    inFlight.stopAllButWrites();
  });
  await Promise.race([clientGone, stop]);
  await inFlight.drain(limits.MCP_DRAIN_SECONDS * 1000);
  return exitCode;
}
