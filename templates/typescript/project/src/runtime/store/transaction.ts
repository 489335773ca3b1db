import type { CommitOptions, Scope } from "./scope.js";
import { keyRange, type Check, type Entry, type RangeCheck, type Write } from "./store.js";

/** Remembers what was read and holds writes back, so that they commit together or not at all. */
export class Transaction {
  readonly #reads = new Map<string, Entry | undefined>();
  /** The stretches of keys that were listed. A key that appears in one is a conflict too. */
  readonly #ranges: RangeCheck[] = [];
  readonly #writes = new Map<string, Write>();
  #pendingChars = 0;
  #ended = false;

  constructor(readonly scope: Scope) {}

  async get<T>(key: string): Promise<T | undefined> {
    if (!this.#writes.has(key) && !this.#reads.has(key)) {
      this.#remember(key, await this.scope.store.get(this.scope.id, key));
    }
    return this.#seen<T>(key);
  }

  /** As `Store.list`, but with this transaction's own writes and deletions. */
  async list<T>(prefix: string, after: string, limit: number): Promise<[string, T][]> {
    const own = [...this.#writes.keys()].filter((key) => key.startsWith(prefix) && key > after);
    const wanted = limit + own.length;
    const stored = await this.scope.store.list(this.scope.id, prefix, after, wanted);
    for (const entry of stored) this.#remember(entry.key, entry);

    const [from, end] = keyRange(prefix, after);
    // A full page says nothing of the keys that follow its last one.
    const to = stored.length === wanted ? `${stored.at(-1)!.key} ` : end;
    this.#ranges.push({ from, to, count: stored.length });

    return [...new Set([...own, ...stored.map(({ key }) => key)])]
      .sort()
      .map((key) => [key, this.#seen<T>(key)] as const)
      .filter((entry): entry is [string, T] => entry[1] !== undefined)
      .slice(0, limit);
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
    return this.scope.commit([...checks, ...reads], writes, { ranges: this.#ranges, via });
  }

  #remember(key: string, entry: Entry | undefined): void {
    if (!this.#reads.has(key)) this.#reads.set(key, entry);
  }

  #seen<T>(key: string): T | undefined {
    const json = (this.#writes.get(key) ?? this.#reads.get(key))?.value;
    return json === undefined ? undefined : (JSON.parse(json) as T);
  }
}
