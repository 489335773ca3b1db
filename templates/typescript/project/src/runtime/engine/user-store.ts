import type { ListOptions, Page, UserStore } from "../api/context.js";
import { cursorAfter, decodeKey, encodeKey, keyOfCursor } from "../store/data-keys.js";
import type { Records } from "./records.js";

const MAX_PAGE = 1000;

/** `ctx.store`. */
export function userStore(records: Records): UserStore {
  async function update<T>(
    key: string,
    change: (current: T | undefined) => T | Promise<T>,
    options?: { ttlSeconds?: number },
  ): Promise<T> {
    const stored = encodeKey(key);
    return records.change(stored, async (tx) => {
      const value = await change(await tx.get<T>(stored));
      records.save(tx, stored, value, ttlMs(options));
      return value;
    });
  }

  return {
    update,
    get: async (key) => records.read().get(encodeKey(key)),
    list: (options = {}) => list(records, options),
    async set(key, value, options) {
      const stored = encodeKey(key);
      await records.change(stored, async (tx) => records.save(tx, stored, value, ttlMs(options)));
    },
    async delete(key) {
      const stored = encodeKey(key);
      await records.change(stored, async (tx) => tx.write({ key: stored }));
    },
  };
}

async function list<T>(
  records: Records,
  { prefix = "", cursor = "", limit = 100, where }: ListOptions<T>,
): Promise<Page<T>> {
  if (!Number.isInteger(limit) || limit < 1 || limit > MAX_PAGE) {
    throw new RangeError(`A list's limit is from 1 to 1,000, not ${limit}.`);
  }
  // One record more than the page holds tells whether another page follows.
  const matches: [string, T][] = [];
  let after = cursor && keyOfCursor(cursor);
  for (let batch = limit + 1; matches.length <= limit; batch = Math.min(4 * batch, MAX_PAGE)) {
    const found = await records.read().list<T>(encodeKey(prefix), after, batch);
    matches.push(...found.filter(([key, value]) => !where || where(value, decodeKey(key))));
    if (found.length < batch) break;
    after = found.at(-1)![0];
  }
  const entries = matches.slice(0, limit).map(([key, value]) => ({ key: decodeKey(key), value }));
  if (matches.length <= limit) return { entries };
  return { entries, cursor: cursorAfter(matches[limit - 1]![0]) };
}

function ttlMs(options?: { ttlSeconds?: number }): number | undefined {
  const seconds = options?.ttlSeconds;
  if (seconds === undefined) return undefined;
  if (seconds > 0 && seconds < 1e10) return seconds * 1000;
  throw new RangeError(`ttlSeconds must be above 0 and finite, not ${seconds}.`);
}
