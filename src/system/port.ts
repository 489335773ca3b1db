import { once } from "node:events";
import { type AddressInfo, createServer } from "node:net";

const given = new Set<number>();

/** A loopback port that the system assigns, for a server that is yet to start. Each call gives another. */
export async function freePort(): Promise<number> {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address() as AddressInfo;
  await once(server.close(), "close");
  // The system may offer a port again before the server that it was meant for has taken it.
  if (given.has(port)) return freePort();
  given.add(port);
  return port;
}
