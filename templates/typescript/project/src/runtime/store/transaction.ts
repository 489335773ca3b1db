import type { CommitOptions, Scope } from "./scope.js";
import { charsIn, keyRange, type Check, type Entry, type RangeCheck, type Write } from "./store.js";

/** Caps both the size of one `list` batch and the total of listed values that a transaction caches. */
const BATCH_BYTES = 8_000_000;

export interface Batch {
  /** Each key with its JSON text. */
  entries: [key: string, json: string][];
  /** Pass this as `after` to get the next batch. Absent when there is none. */
  last?: string;
}

/** Remembers what was read and holds writes back, so that they commit together or not at all. */
export class Transaction {
  readonly #reads = new Map<string, Entry | undefined>();
  /** Records listed after the cache was full. Only their versions are kept, to check at commit. */
  readonly #uncachedVersions = new Map<string, string>();
  #listedChars = 0;
  /** The key ranges that were listed. A key that another call adds to one makes the commit fail. */
  readonly #ranges: RangeCheck[] = [];
  readonly #writes = new Map<string, Write>();
  #pendingChars = 0;
  #ended = false;

  constructor(readonly scope: Scope) {}

  async get<T>(key: string): Promise<T | undefined> {
    if (!this.#knows(key)) {
      this.#remember(key, await this.scope.store.get(this.scope.id, key));
    }
    const json = this.#seen(key);
    return json === undefined ? undefined : (JSON.parse(json) as T);
  }

  /** As `Store.list`, but with this transaction's own writes and deletions. */
  async list(prefix: string, after: string, limit: number): Promise<Batch> {
    const stored = await this.scope.store.list(this.scope.id, prefix, after, limit, BATCH_BYTES);
    for (const entry of stored) {
      this.#listedChars += entry.value.length;
      if (this.#listedChars <= BATCH_BYTES) this.#remember(entry.key, entry);
      else if (!this.#uncachedVersions.has(entry.key)) {
        this.#uncachedVersions.set(entry.key, entry.version);
      }
    }

    // The store may have cut the batch at BATCH_BYTES. We count characters, each up to three bytes.
    const isFull = stored.length === limit || 3 * charsIn(stored) >= BATCH_BYTES;
    const last = isFull ? stored.at(-1)!.key : undefined;
    const [from, end] = keyRange(prefix, after);
    // A full batch covers the range only through its last key. The space is the lowest character
    // that a key can hold, so adding one gives the exclusive bound right after that key.
    const to = isFull ? `${last} ` : end;
    this.#ranges.push({ from, to, count: stored.length });

    const values = new Map(stored.map(({ key, value }) => [key, value]));
    const own = [...this.#writes.keys()].filter((key) => from <= key && key < to);
    const entries = [...new Set([...own, ...values.keys()])]
      .sort()
      .map((key) => [key, this.#knows(key) ? this.#seen(key) : values.get(key)])
      .filter((entry): entry is [string, string] => entry[1] !== undefined);
    return { entries, last };
  }

  write(write: Write): void {
    if (this.#ended) throw new Error("ctx.store was written after the tool returned: await it.");
    const replaced = this.#writes.get(write.key);
    this.#pendingChars += (write.value?.length ?? 0) - (replaced?.value?.length ?? 0);
    this.#writes.set(write.key, write);
  }

  hasWritten(key: string): boolean {
    return this.#writes.has(key);
  }

  /** The size of the values that are waiting to be committed. */
  get pendingChars(): number {
    return this.#pendingChars;
  }

  /** False if anything that was read, or one of `checks`, has changed. */
  async commit(
    checks: Check[] = [],
    writes: Write[] = [],
    via?: CommitOptions["via"],
  ): Promise<boolean> {
    this.#ended = true;
    if (this.#writes.size + writes.length === 0) return true;
    return this.#commit(checks, [...writes, ...this.#writes.values()], via);
  }

  /** Drops the writes. True if the reads were consistent: there was only one, or none has changed. */
  async abandon(): Promise<boolean> {
    this.#ended = true;
    const oneRead = this.#reads.size <= 1 && this.#ranges.length === 0;
    return oneRead || this.#commit([], []);
  }

  /** The record that most likely caused a conflict. Retries queue under it, and so take turns. */
  get contended(): string {
    const keys = [...this.#reads.keys()];
    const key = keys.find((read) => this.#writes.has(read)) ?? this.#ranges[0]?.from ?? keys[0];
    return this.scope.id + key;
  }

  #commit(checks: Check[], writes: Write[], via?: CommitOptions["via"]): Promise<boolean> {
    const reads = [...this.#reads].map(([key, entry]) => ({ key, version: entry?.version }));
    for (const [key, version] of this.#uncachedVersions) reads.push({ key, version });
    return this.scope.commit([...checks, ...reads], writes, { ranges: this.#ranges, via });
  }

  #remember(key: string, entry: Entry | undefined): void {
    if (!this.#reads.has(key)) this.#reads.set(key, entry);
  }

  #knows(key: string): boolean {
    return this.#writes.has(key) || this.#reads.has(key);
  }

  #seen(key: string): string | undefined {
    return (this.#writes.get(key) ?? this.#reads.get(key))?.value;
  }
}
