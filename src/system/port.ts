import { once } from "node:events";
import { type AddressInfo, createServer, type Server } from "node:net";

const given = new Set<number>();

/** Starts a server on a loopback port that the system assigns, and gives that port. */
export async function listenOnLoopback(server: Server): Promise<number> {
  await once(server.listen(0, "127.0.0.1"), "listening");
  return (server.address() as AddressInfo).port;
}

/** A loopback port that the system assigns, for a server that is yet to start. Each call gives another. */
export async function freePort(): Promise<number> {
  const server = createServer();
  const port = await listenOnLoopback(server);
  await once(server.close(), "close");
  // The system may offer a port again before the server that it was meant for has taken it.
  if (given.has(port)) return freePort();
  given.add(port);
  return port;
}
