import {
  cannotOpen,
  hostOf,
  keepPurging,
  unavailable,
  PURGE_BATCH,
  STARTUP_MS,
} from "../backend.js";
import { charsIn, keyRange, type Listed, type OpenStore } from "../store.js";
import { Connection, script, type Script } from "./connection.js";
import * as lua from "./statements.js";

const GET = script(lua.get);
const LIST = script(lua.list);
const COMMIT = script(lua.commit);
const COUNT = script(lua.count);
const FIND_DUE = script(lua.findDue);
const PURGE = script(lua.purge);

const USERS_PER_PURGE = 200;
const SWEEP_EVERY_SECONDS = 24 * 3600;

/** Redis or Valkey. Each operation is one script, so a stalled replica holds nothing. */
export const open: OpenStore = async ({ url, namespace, allowLoss, log }) => {
  const name = `Redis at ${hostOf(url)}`;
  const base = `mcp:${namespace}`;
  const redis = new Connection(url, `${base}:format`);
  try {
    await redis.send(["PING"], STARTUP_MS);
    if (!allowLoss) await refuseLoss(redis);
  } catch (error) {
    redis.close();
    throw cannotOpen(name, error);
  }

  const run = <T>(which: Script, keys: string[], args: string[]): Promise<T> =>
    redis.evaluate<T>(which, keys, args).catch((error: Error) => {
      throw unavailable(name, error, /\bOOM\b/.test(error.message));
    });

  const due = `${base}:due`;
  // The braces make the scope a hash tag, which keeps one user's data together.
  const userKeys = (scope: string): string[] =>
    ["records", "order", "expiry"].map((part) => `${base}:{${scope}}:${part}`);
  const keysOf = (scope: string): string[] => [due, ...userKeys(scope)];

  // Once a day, one replica scans for users that are missing from `due`, which is only an index.
  let sweepCursor: string | undefined;
  async function nextToPurge(): Promise<string[]> {
    const found = await run<string[]>(FIND_DUE, [due], [`${USERS_PER_PURGE}`]);
    if (found.length > 0) return found;
    const mark = ["SET", `${base}:swept`, "1", "NX", "EX", `${SWEEP_EVERY_SECONDS}`];
    if (sweepCursor === undefined && !(await redis.send(mark))) return [];
    const scan = ["SCAN", sweepCursor ?? "0", "MATCH", `${base}:{*}:expiry`, "COUNT", "1000"];
    const [cursor, scanned] = await redis.send<[string, string[]]>(scan);
    sweepCursor = cursor === "0" ? undefined : cursor;
    return scanned;
  }
  const stopPurging = keepPurging(log, async () => {
    const scopes = (await nextToPurge()).map((expiryKey) => expiryKey.split(/[{}]/)[1]!);
    if (scopes.length > 0) await run(PURGE, [due, ...scopes.flatMap(userKeys)], [`${PURGE_BATCH}`]);
    return scopes.length > 0 || sweepCursor !== undefined;
  });

  return {
    async get(scope, key) {
      const row = await run<[string, string] | null>(GET, keysOf(scope), [key]);
      return row ? { version: row[0], value: row[1] } : undefined;
    },
    async list(scope, prefix, after, limit, maxBytes) {
      const found: Listed[] = [];
      // A script stops early rather than hold Redis up over a long stretch of expired keys.
      for (let last: string | undefined = after; last !== undefined && found.length < limit;) {
        const args: string[] = [...keyRange(prefix, last), `${limit - found.length}`];
        if (maxBytes) args.push(`${maxBytes}`);
        let rows: [string, string, string][];
        [rows, last] = await run<[typeof rows, string?]>(LIST, keysOf(scope), args);
        for (const [key, version, value] of rows) found.push({ key, value, version });
        if (maxBytes && charsIn(found) >= maxBytes) break;
      }
      return found;
    },
    async commit(scope, { version, checks, ranges = [], writes }) {
      const args = [
        version,
        `${checks.length}`,
        `${ranges.length}`,
        ...checks.flatMap((check) => [check.key, check.version ?? ""]),
        ...ranges.flatMap(({ from, to, count }) => [from, to, `${count}`]),
        ...writes.flatMap(({ key, value, ttlMs }) => [key, value ?? "", `${ttlMs ?? ""}`]),
      ];
      return (await run(COMMIT, keysOf(scope), args)) === 1;
    },
    async count(scope, key, windowMs) {
      const keys = [`${base}:{${scope}}:count:${key}:hits`];
      const [count, resetMs] = await run<[number, number]>(COUNT, keys, [`${windowMs}`]);
      return { count, resetMs };
    },
    async close() {
      stopPurging();
      redis.close();
    },
  };
};

/** A write runs twice if Redis forgets its key, so a Redis that says it may forget is refused. */
async function refuseLoss(redis: Connection): Promise<void> {
  // Hosted services often forbid these commands, and then there is nothing to go by.
  const ask = (...command: string[]): Promise<string> => redis.send(command).then(String, () => "");
  const [info, config] = await Promise.all([ask("INFO"), ask("CONFIG", "GET", "*append*")]);
  const needed: string[] = [];
  if (/^aof_enabled:0/m.test(info) || /\bappendonly,no\b/.test(config)) {
    needed.push("appendonly yes");
  }
  if (/\bappendfsync,(everysec|no)\b/.test(config)) needed.push("appendfsync always");
  if (/\bno-appendfsync-on-rewrite,yes\b/.test(config)) needed.push("no-appendfsync-on-rewrite no");
  // The volatile-* policies evict only keys with a Redis lifetime, and no record has one.
  if (/^maxmemory_policy:allkeys/m.test(info)) needed.push("maxmemory-policy noeviction");
  if (needed.length === 0) return;
  throw new Error(
    `it can lose records, and a retried write would then run twice. Configure it with ${needed.join(", ")}. To accept that risk instead, set MCP_STORE_ALLOW_LOSS=true`,
  );
}
