import type { CommitOptions, Scope } from "./scope.js";
import { charsIn, keyRange, type Check, type Entry, type RangeCheck, type Write } from "./store.js";

/** How much one read of a range brings into memory, and how much of all such reads is kept. */
const BATCH_BYTES = 8_000_000;

export interface Batch {
  /** Each key with its JSON text. */
  entries: [key: string, json: string][];
  /** The key to go on after, unless the range has been read to its end. */
  last?: string;
}

/** Remembers what was read and holds writes back, so that they commit together or not at all. */
export class Transaction {
  readonly #reads = new Map<string, Entry | undefined>();
  /** The versions of listed records whose values were too much to keep. */
  readonly #passed = new Map<string, string>();
  #listedChars = 0;
  /** The stretches of keys that were listed. A key that appears in one is a conflict too. */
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
      else if (!this.#passed.has(entry.key)) this.#passed.set(entry.key, entry.version);
    }

    // The store counts bytes, and a character takes up to three.
    const isFull = stored.length === limit || 3 * charsIn(stored) >= BATCH_BYTES;
    const last = isFull ? stored.at(-1)!.key : undefined;
    const [from, end] = keyRange(prefix, after);
    // A full page says nothing of the keys that follow its last one.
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

  /** Drops the writes, and tells whether all that was read belongs to one moment. */
  async abandon(): Promise<boolean> {
    this.#ended = true;
    const oneRead = this.#reads.size <= 1 && this.#ranges.length === 0;
    return oneRead || this.#commit([], []);
  }

  /** Names the record that this transaction most likely competes for. */
  get contended(): string {
    const keys = [...this.#reads.keys()];
    const key = keys.find((read) => this.#writes.has(read)) ?? this.#ranges[0]?.from ?? keys[0];
    return this.scope.id + key;
  }

  #commit(checks: Check[], writes: Write[], via?: CommitOptions["via"]): Promise<boolean> {
    const reads = [...this.#reads].map(([key, entry]) => ({ key, version: entry?.version }));
    for (const [key, version] of this.#passed) reads.push({ key, version });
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
