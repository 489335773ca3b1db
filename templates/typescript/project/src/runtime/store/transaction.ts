import { setTimeout as sleep } from "node:timers/promises";
import { put, type Check, type Space, type Write } from "./space.js";
import type { Entry } from "./store.js";

/** Remembers what was read and holds writes back, so that they commit together or not at all. */
export class Transaction {
  readonly #reads = new Map<string, Entry | undefined>();
  readonly #writes = new Map<string, Write>();
  #ended = false;

  constructor(readonly space: Space) {}

  async get<T>(key: string): Promise<T | undefined> {
    if (!this.#writes.has(key) && !this.#reads.has(key)) {
      this.#remember(key, await this.space.store.get(this.space.scope, key));
    }
    return this.#seen<T>(key);
  }

  async list<T>(prefix: string, after: string, limit: number): Promise<[string, T][]> {
    const own = [...this.#writes.keys()].filter((key) => key.startsWith(prefix) && key > after);
    const stored = await this.space.store.list(this.space.scope, prefix, after, limit + own.length);
    for (const entry of stored) this.#remember(entry.key, entry);
    return [...new Set([...own, ...stored.map(({ key }) => key)])]
      .sort()
      .map((key) => [key, this.#seen<T>(key)] as const)
      .filter((entry): entry is [string, T] => entry[1] !== undefined)
      .slice(0, limit);
  }

  set(key: string, value: unknown, ttlMs?: number): void {
    this.#write(put(key, value, ttlMs));
  }

  hasWritten(key: string): boolean {
    return this.#writes.has(key);
  }

  delete(key: string): void {
    this.#write({ key });
  }

  /** False if anything that was read, or one of `checks`, has changed. */
  async commit(checks: Check[] = [], writes: Write[] = []): Promise<boolean> {
    this.#ended = true;
    if (this.#writes.size + writes.length === 0) return true;
    const reads = [...this.#reads].map(([key, entry]) => ({ key, version: entry?.version }));
    return this.space.commit([...checks, ...reads], [...writes, ...this.#writes.values()]);
  }

  /** Names what this transaction competes for. */
  get contended(): string {
    const keys = [...this.#reads.keys()];
    return this.space.scope + (keys.find((key) => this.#writes.has(key)) ?? keys[0]);
  }

  #remember(key: string, entry: Entry | undefined): void {
    if (!this.#reads.has(key)) this.#reads.set(key, entry);
  }

  #seen<T>(key: string): T | undefined {
    const json = (this.#writes.get(key) ?? this.#reads.get(key))?.value;
    return json === undefined ? undefined : (JSON.parse(json) as T);
  }

  #write(write: Write): void {
    if (this.#ended) throw new Error("ctx.store was written after the tool returned: await it.");
    this.#writes.set(write.key, write);
  }
}

/** Runs steps with the same name one after another. */
export class Queues {
  readonly #tails = new Map<string, Promise<unknown>>();

  async run<T>(name: string, step: () => Promise<T>): Promise<T> {
    const mine = this.#tails.get(name)?.then(step, step) ?? step();
    this.#tails.set(name, mine);
    try {
      return await mine;
    } finally {
      if (this.#tails.get(name) === mine) this.#tails.delete(name);
    }
  }
}

const losers = new Queues();
/** How long one loser may keep the others waiting. Its body may be slow, or stuck. */
const TURN_MS = 1000;

/**
 * Runs `step` in new transactions until it reports that one committed. After a conflict it queues
 * with the other losers in this process: immediate retries would run each body dozens of times.
 */
export async function untilCommitted(
  space: Space,
  run: { throwIfStopped(): void },
  step: (tx: Transaction) => Promise<boolean>,
): Promise<void> {
  const first = new Transaction(space);
  if (await step(first)) return;

  async function retry(): Promise<void> {
    for (let round = 1; ; round++) {
      run.throwIfStopped();
      if (await step(new Transaction(space))) return;
      await sleep(Math.random() * Math.min(2 ** round, 50));
    }
  }
  let retried!: Promise<void>;
  await losers.run(first.contended, () =>
    Promise.race([(retried = retry()), sleep(TURN_MS, undefined, { ref: false })]),
  );
  await retried;
}
