import { keyRange, StoreFull, type Entry, type Listed, type Store } from "./store.js";

type Row = Entry & { expiresAt: number };

/** Roughly what a row takes on the heap: its text, and its share of the tables that hold it. */
const sizeOf = (id: string, value: string | undefined): number =>
  value === undefined ? 0 : id.length + value.length + 200;

/** One process's store, lost when it ends: for tests and prototypes. */
export function memoryStore(maxBytes: number = 64 * 1024 * 1024): Store {
  // A row's id is its scope, which has a fixed length, and then its key.
  const rows = new Map<string, Row>();
  const order = new SortedIds();
  let bytes = 0;
  let unswept = rows.entries();

  function live(id: string): Entry | undefined {
    const row = rows.get(id);
    if (!row || row.expiresAt <= Date.now()) return undefined;
    return { value: row.value, version: row.version };
  }

  function replace(id: string, row?: Row): void {
    const old = rows.get(id);
    bytes += sizeOf(id, row?.value) - sizeOf(id, old?.value);
    if (row) rows.set(id, row);
    else rows.delete(id);
    if (row && !old) order.add(id);
    if (old && !row) order.delete(id);
  }

  /** Drops the expired among the next few rows. Each commit calls it, so it needs no timer. */
  function purge(count: number): void {
    const now = Date.now();
    for (let left = Math.min(count, rows.size + 1); left > 0; left--) {
      const next = unswept.next();
      if (next.done) unswept = rows.entries();
      else if (next.value[1].expiresAt <= now) replace(next.value[0]);
    }
  }

  function between(scope: string, from: string, to: string, limit: number): Listed[] {
    const found: Listed[] = [];
    for (const id of order.from(scope + from)) {
      if (id >= scope + to || found.length >= limit) break;
      const row = live(id);
      if (row) found.push({ key: id.slice(scope.length), ...row });
    }
    return found;
  }

  return {
    get: async (scope, key) => live(scope + key),
    list: async (scope, prefix, after, limit) => between(scope, ...keyRange(prefix, after), limit),
    async commit(scope, { version, checks, ranges = [], writes }) {
      const holds =
        checks.every((check) => live(scope + check.key)?.version === check.version) &&
        ranges.every(({ from, to, count }) => between(scope, from, to, count + 1).length === count);
      if (!holds) return false;
      const changes = writes.map((write) => ({ id: scope + write.key, write }));
      const overflows = (): boolean =>
        changes.reduce(
          (total, { id, write }) =>
            total + sizeOf(id, write.value) - sizeOf(id, rows.get(id)?.value),
          bytes,
        ) > maxBytes;
      if (overflows()) {
        purge(10_000);
        if (overflows()) {
          throw new StoreFull(
            `The memory store is full (${maxBytes} bytes). Set MCP_STORE_URL to a database.`,
          );
        }
      }
      const now = Date.now();
      for (const { id, write } of changes) {
        const { value, ttlMs = Infinity } = write;
        replace(id, value === undefined ? undefined : { value, version, expiresAt: now + ttlMs });
      }
      purge(2 * writes.length);
      return true;
    },
    async close() {},
  };
}

/** Ids in order, in short runs, so that adding or deleting one moves only a few others. */
class SortedIds {
  #runs: string[][] = [[]];

  add(id: string): void {
    const [at, run, index] = this.#find(id);
    run.splice(index, 0, id);
    if (run.length > 256) this.#runs.splice(at + 1, 0, run.splice(128));
  }

  delete(id: string): void {
    const [at, run, index] = this.#find(id);
    run.splice(index, 1);
    if (run.length === 0 && this.#runs.length > 1) this.#runs.splice(at, 1);
  }

  *from(id: string): Generator<string> {
    const [at, run, index] = this.#find(id);
    yield* run.slice(index);
    for (let next = at + 1; next < this.#runs.length; next++) yield* this.#runs[next]!;
  }

  /** Where `id` is or belongs: the run's number, the run, and the place in it. */
  #find(id: string): [number, string[], number] {
    const at = bisect(this.#runs.length - 1, (index) => this.#runs[index]!.at(-1)! < id);
    const run = this.#runs[at]!;
    return [at, run, bisect(run.length, (index) => run[index]! < id)];
  }
}

/** The first index that is not `before`, or else `length`. */
function bisect(length: number, before: (index: number) => boolean): number {
  let low = 0;
  for (let high = length; low < high;) {
    const middle = (low + high) >>> 1;
    if (before(middle)) low = middle + 1;
    else high = middle;
  }
  return low;
}
