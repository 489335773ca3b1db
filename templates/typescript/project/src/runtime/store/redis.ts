import { createClient, ErrorReply } from "@redis/client";
import type { Logger } from "../log.js";
import { cannotOpen, checkFormat, hostOf, keepPurging, keyRange } from "./backend.js";
import { STARTUP_MS, TIMEOUT_MS, unavailable, within } from "./backend.js";
import { COMMIT, COUNT, GET, LIST, PURGE, type Script } from "./redis-scripts.js";
import { FORMAT_VERSION, type Listed, type OpenStore } from "./store.js";

interface Client {
  sendCommand(command: string[]): Promise<unknown>;
  destroy(): void;
}

/** Redis or Valkey. Each operation is one script, so a stalled replica holds nothing. */
export const open: OpenStore = async ({ url, namespace, log }) => {
  const name = `Redis at ${hostOf(url)}`;
  const base = `mcp:${namespace}`;
  let connection: { client: Client; ready: Promise<void> } | undefined;
  let closed = false;

  function connect(): NonNullable<typeof connection> {
    const socket = { reconnectStrategy: false as const };
    const client = createClient({ url, socket, RESP: 2, disableClientInfo: true });
    // The next operation connects again; the ones under way get the error themselves.
    client.on("error", () => drop(client));
    const ready = client.connect().then(async () => {
      const found = await client.sendCommand(["GET", `${base}:format`]);
      if (found !== null) checkFormat(found);
      else await client.sendCommand(["SET", `${base}:format`, `${FORMAT_VERSION}`, "NX"]);
    });
    ready.catch(() => drop(client));
    return { client, ready };
  }

  function drop(client: Client | undefined): void {
    if (connection?.client === client) connection = undefined;
    client?.destroy();
  }

  async function use<T>(ms: number, work: (client: Client) => Promise<unknown>): Promise<T> {
    if (closed) throw new Error("it is closed");
    const { client, ready } = (connection ??= connect());
    return within(ms, () => ready.then(() => work(client) as Promise<T>)).catch((error) => {
      // Silence may be a dead connection, and READONLY a primary that has been replaced.
      if (!(error instanceof ErrorReply) || error.message.includes("READONLY")) drop(client);
      throw error;
    });
  }

  const run = <T>(work: (client: Client) => Promise<unknown>): Promise<T> =>
    use<T>(TIMEOUT_MS, work).catch((error: unknown) => {
      throw unavailable(name, error);
    });

  function evaluate<T>({ sha, text }: Script, keys: string[], args: string[]): Promise<T> {
    const rest = [`${keys.length}`, ...keys, ...args];
    return run((client) =>
      client.sendCommand(["EVALSHA", sha, ...rest]).catch((error: Error) => {
        if (!error.message.startsWith("NOSCRIPT")) throw error;
        return client.sendCommand(["EVAL", text, ...rest]);
      }),
    );
  }

  // The braces make the scope a hash tag, which keeps one user's data together.
  const keysOf = (scope: string): string[] =>
    ["records", "order", "expiry"].map((part) => `${base}:{${scope}}:${part}`);

  await use(STARTUP_MS, (client) => warnOfLoss(client, log)).catch((error: unknown) => {
    throw cannotOpen(name, error);
  });

  let cursor = "0";
  let unswept: string[] = [];
  const stopPurging = keepPurging(log, async () => {
    if (unswept.length === 0) {
      const scan = ["SCAN", cursor, "MATCH", `${base}:{*}:expiry`, "COUNT", "1000"];
      [cursor, unswept] = await run<[string, string[]]>((client) => client.sendCommand(scan));
    }
    while (unswept.length > 0) {
      const scope = unswept.at(-1)!.split(/[{}]/)[1]!;
      if (await evaluate(PURGE, keysOf(scope), [])) return true;
      unswept.pop();
    }
    return cursor !== "0";
  });

  return {
    async get(scope, key) {
      const row = await evaluate<[string, string] | null>(GET, keysOf(scope), [key]);
      return row ? { version: row[0], value: row[1] } : undefined;
    },
    async list(scope, prefix, after, limit) {
      const found: Listed[] = [];
      // A script stops early rather than hold Redis up over a long stretch of expired keys.
      for (let last: string | undefined = after; last !== undefined && found.length < limit;) {
        const args: string[] = [...keyRange(prefix, last), `${limit - found.length}`];
        let rows: [string, string, string][];
        [rows, last] = await evaluate<[typeof rows, string?]>(LIST, keysOf(scope), args);
        for (const [key, version, value] of rows) found.push({ key, value, version });
      }
      return found;
    },
    async commit(scope, { version, checks, writes }) {
      const args = [
        ...checks.flatMap((check) => [check.key, check.version ?? ""]),
        ...writes.flatMap(({ key, value, ttlMs }) => [key, value ?? "", `${ttlMs ?? ""}`]),
      ];
      return (await evaluate(COMMIT, keysOf(scope), [version, `${checks.length}`, ...args])) === 1;
    },
    async count(scope, key, windowMs) {
      const keys = [`${base}:{${scope}}:count:${key}:hits`];
      const [count, resetMs] = await evaluate<[number, number]>(COUNT, keys, [`${windowMs}`]);
      return { count, resetMs };
    },
    ping: async () => void (await run((client) => client.sendCommand(["PING"]))),
    async close() {
      closed = true;
      stopPurging();
      drop(connection?.client);
    },
  };
};

async function warnOfLoss(client: Client, log: Logger): Promise<void> {
  // Hosted services often forbid these commands, and then there is nothing to go by.
  const ask = (...command: string[]): Promise<string> =>
    client.sendCommand(command).then(String, () => "");
  const [info, fsync] = await Promise.all([ask("INFO"), ask("CONFIG", "GET", "appendfsync")]);
  const policy = /^maxmemory_policy:(\S+)/m.exec(info)?.[1] ?? "noeviction";
  if (policy !== "noeviction") {
    log.warn(
      `Redis may evict this server's keys when it is full (maxmemory-policy ${policy}). ` +
        "Set maxmemory-policy noeviction.",
    );
  }
  if (/^aof_enabled:0/m.test(info) || /,(everysec|no)$/.test(fsync)) {
    log.warn(
      "Redis has no persistence for its latest writes, so after it crashes a retried call can " +
        "run twice. Set appendonly yes and appendfsync always.",
    );
  }
}
