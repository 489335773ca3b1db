import type { Engine } from "../engine/engine.js";
import { UserRequest } from "../engine/request.js";
import type { Subscriptions } from "../mcp/protocol.js";
import { Listener } from "./listener.js";

/** On one replica. */
const MAX_STREAMS = { perUser: 10, all: 1000 };
/** The longest delay that a timer takes. */
const MAX_DELAY_MS = 2 ** 31 - 1;

interface Stream {
  user: string;
  close(): Promise<void>;
}

/** The open `subscriptions/listen` streams of this replica. */
export function httpStreams(engine: Engine): Pick<Subscriptions, "stream" | "close"> {
  const open = new Set<Stream>();

  const stream: Subscriptions["stream"] = async ({ caller, headers }, serve) => {
    const ofUser = [...open].filter(({ user }) => user === caller.user);
    if (ofUser.length >= MAX_STREAMS.perUser || open.size >= MAX_STREAMS.all) return undefined;
    // A stream that is told to end while it is being opened ends as soon as it is open.
    let isDue = false;
    const mine: Stream = { user: caller.user, close: async () => void (isDue = true) };
    open.add(mine);
    const listener = new Listener(
      new UserRequest(engine, caller, { headers }, "method", "subscriptions/listen"),
    );
    // A stream does not outlive the token that opened it.
    const expiresInMs = Number(caller.auth.claims.exp) * 1000 - Date.now();
    const expiry =
      expiresInMs < MAX_DELAY_MS ? setTimeout(() => void mine.close(), expiresInMs) : undefined;
    function end(): void {
      listener.stop();
      clearTimeout(expiry);
      open.delete(mine);
    }

    await listener.ready;
    const { response, close } = serve({
      publish() {},
      subscribe(tell) {
        listener.tell = tell;
        return end;
      },
    });
    return response.finally(() => {
      mine.close = close;
      // The SDK subscribes to nothing for a request that it refuses, or that asks for nothing.
      if (!listener.tell) end();
      else if (isDue) void close();
    });
  };

  return {
    stream,
    close: async () => void (await Promise.all([...open].map((each) => each.close()))),
  };
}
