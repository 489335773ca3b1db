import { once } from "node:events";
import { connect, createServer } from "node:net";

/** A network between a server and its database, which a test can break. `url` leads through it. */
export async function startRelay(target) {
  const url = new URL(target);
  const port = Number(url.port);
  const sockets = new Set();
  const server = createServer({ noDelay: true }, (near) => {
    const far = connect({ port, host: "127.0.0.1", noDelay: true });
    near.pipe(far).pipe(near);
    near.on("data", (chunk) => relay.onSend?.(chunk));
    for (const socket of [near, far]) {
      sockets.add(socket);
      socket.on("error", () => [near, far].forEach((end) => end.destroy()));
      socket.on("close", () => sockets.delete(socket));
    }
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  url.port = server.address().port;

  const relay = {
    url: url.href,
    /** Called with each chunk, once that has been passed on to the database. */
    onSend: undefined,
    /** The open connections stay open, and pass nothing more. */
    silence: () => sockets.forEach((socket) => socket.unpipe()),
    cut: () => sockets.forEach((socket) => socket.destroy()),
    stop() {
      server.close();
      relay.cut();
    },
  };
  return relay;
}
