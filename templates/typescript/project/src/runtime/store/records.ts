import type { UserStore } from "../api/context.js";
import { MidwayError } from "../errors.js";
import type { Space } from "./space.js";
import { Queues, Transaction, untilCommitted } from "./transaction.js";

/** How `ctx.store` and handles reach the store during one run of a body. */
export interface Records {
  read(): Transaction;
  /** Steps with one `key` never overlap in a transaction. One without may run inside another. */
  change<T>(key: string | undefined, step: (tx: Transaction) => Promise<T>): Promise<T>;
}

/** Each change commits at once. */
export function immediateRecords(space: Space, run: { throwIfStopped(): void }): Records {
  return {
    read: () => new Transaction(space),
    async change<T>(_key: unknown, step: (tx: Transaction) => Promise<T>): Promise<T> {
      let result!: T;
      await untilCommitted(space, run, async (tx) => {
        result = await step(tx);
        return tx.commit();
      });
      return result;
    },
  };
}

/** For a rerunnable tool: all changes wait in one transaction, to commit with its result. */
export function deferredRecords(tx: Transaction): Records {
  const queues = new Queues();
  return {
    read: () => tx,
    change: (key, step) => (key ? queues.run(key, () => step(tx)) : step(tx)),
  };
}

const PREFIX = "data:";
const MAX_KEY = 200;

/** Any text as printable ASCII, keeping its order and its prefixes. */
function encode(key: string): string {
  if (key.length > MAX_KEY) throw new RangeError(`A store key has at most ${MAX_KEY} characters.`);
  const escape = (unit: string): string =>
    (unit < "!" ? " " : "~") + unit.charCodeAt(0).toString(16).padStart(4, "0");
  return PREFIX + key.replace(/[^!-}]/g, escape);
}

function decode(stored: string): string {
  const unescape = (_: string, hex: string): string => String.fromCharCode(parseInt(hex, 16));
  return stored.slice(PREFIX.length).replace(/[ ~](.{4})/g, unescape);
}

function ttlMs(options?: { ttlSeconds?: number }): number | undefined {
  const seconds = options?.ttlSeconds;
  if (seconds === undefined) return undefined;
  if (seconds > 0 && seconds < 1e10) return seconds * 1000;
  throw new RangeError(`ttlSeconds must be above 0 and finite, not ${seconds}.`);
}

/** Cursors come back from the model, so a wrong one is its error to correct. */
function positionOf(cursor: string): string {
  const key = Buffer.from(cursor, "base64url").toString("latin1");
  if (key.startsWith(PREFIX) && /^[ -~]{1,1024}$/.test(key)) return key;
  throw new MidwayError(
    "That cursor is not valid. Pass one from an earlier page, or leave it out.",
  );
}

export function userStore(records: Records): UserStore {
  const change = async <T>(key: string, step: (tx: Transaction, at: string) => Promise<T>) => {
    const at = encode(key);
    return records.change(at, (tx) => step(tx, at));
  };
  return {
    get: async (key) => records.read().get(encode(key)),
    set: (key, value, options) => change(key, async (tx, at) => tx.set(at, value, ttlMs(options))),
    delete: (key) => change(key, async (tx, at) => tx.delete(at)),
    update: (key, next, options) =>
      change(key, async (tx, at) => {
        const value = await next(await tx.get(at));
        tx.set(at, value, ttlMs(options));
        return value;
      }),
    async list<T>({ prefix = "", cursor = "", limit = 100 } = {}) {
      if (!Number.isInteger(limit) || limit < 1 || limit > 1000) {
        throw new RangeError(`A list's limit is from 1 to 1,000, not ${limit}.`);
      }
      const found = await records
        .read()
        .list<T>(encode(prefix), cursor && positionOf(cursor), limit + 1);
      const entries = found.slice(0, limit).map(([key, value]) => ({ key: decode(key), value }));
      if (found.length <= limit) return { entries };
      return { entries, cursor: Buffer.from(found[limit - 1]![0]).toString("base64url") };
    },
  };
}
