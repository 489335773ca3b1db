import { randomInt } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:net";

// Systems give ports from 32768 up to `listen(0)` and to outgoing connections, so one of those
// could be gone again by the time its server starts.
const FIRST = 20_000;
const COUNT = 10_000;
let turn = randomInt(COUNT);

/** A loopback port for a server that is yet to start. Each call gives another. */
export async function freePort(): Promise<number> {
  for (let tries = 1; ; tries++) {
    const port = FIRST + (turn++ % COUNT);
    try {
      const server = createServer().listen(port, "127.0.0.1");
      await once(server, "listening");
      await once(server.close(), "close");
      return port;
    } catch (error) {
      if (tries === 500) throw error;
    }
  }
}
