import type { ListOptions, Page, UserStore } from "../api/context.js";
import { MidwayError } from "../api/errors.js";
import { cursorAfter, decodeKey, encodeKey, keyOfCursor } from "../store/data-keys.js";
import { LARGEST_RECORDS, type Records } from "./records.js";

const MAX_PAGE = 1000;

/** `ctx.store`. */
export function userStore(records: Records, maxRecordChars: number): UserStore {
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
    list: (options = {}) => list(records, LARGEST_RECORDS * maxRecordChars, options),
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
  maxChars: number,
  { prefix = "", cursor = "", limit = 100, where }: ListOptions<T>,
): Promise<Page<T>> {
  if (!Number.isInteger(limit) || limit < 1 || limit > MAX_PAGE) {
    throw new RangeError(`A list's limit is from 1 to 1,000, not ${limit}.`);
  }
  const entries: Page<T>["entries"] = [];
  let chars = 0;
  let after = cursor && keyOfCursor(cursor);
  // One record more than the page holds tells whether another page follows.
  for (let size = limit + 1; ;) {
    const batch = await records.read().list(encodeKey(prefix), after, size);
    for (const [stored, json] of batch.entries) {
      const entry = { key: decodeKey(stored), value: JSON.parse(json) as T };
      if (where && !where(entry.value, entry.key)) continue;
      if (entries.length === limit) {
        return { entries, cursor: cursorAfter(encodeKey(entries.at(-1)!.key)) };
      }
      // A shorter page would look whole to a caller who expects few records and ignores the cursor.
      if ((chars += json.length) > maxChars) {
        throw new MidwayError(
          `That is too much to list: a page holds at most ${maxChars} characters, and only ${entries.length} of these records fit. Ask for fewer.`,
        );
      }
      entries.push(entry);
    }
    if (batch.last === undefined) return { entries };
    after = batch.last;
    size = Math.min(4 * Math.max(batch.entries.length, 4), MAX_PAGE);
  }
}

function ttlMs(options?: { ttlSeconds?: number }): number | undefined {
  const seconds = options?.ttlSeconds;
  if (seconds === undefined) return undefined;
  if (seconds > 0 && seconds < 1e10) return seconds * 1000;
  throw new RangeError(`ttlSeconds must be above 0 and finite, not ${seconds}.`);
}
