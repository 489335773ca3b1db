import type { Commit, Entry, Listed, Store } from "../store.js";
import { Rows, type Sql } from "./rows.js";

/** The part of `DurableObjectStorage` that is used here. */
export interface Storage {
  sql: Sql;
  transactionSync<T>(work: () => T): T;
  setAlarm(time: number): Promise<void>;
}

/** What one object holds, whether it is reached directly or through a stub. */
export type ScopeRecords = Pick<Store, "get" | "list" | "commit">;

/** Records that expire close together share one alarm. */
const ALARM_STEP_MS = 5000;

/**
 * The records of the object that this code runs in. An alarm purges them, because a pending timer
 * would keep the object awake, and billed.
 */
export class OwnRecords implements ScopeRecords {
  readonly #rows: Rows;
  #isSetUp = false;
  #alarmAt = Infinity;

  constructor(private readonly storage: Storage) {
    this.#rows = new Rows(storage.sql);
  }

  async get(scope: string, key: string): Promise<Entry | undefined> {
    return this.#transact((rows, now) => rows.get(scope, key, now));
  }

  async list(
    scope: string,
    prefix: string,
    after: string,
    limit: number,
    maxBytes?: number,
  ): Promise<Listed[]> {
    return this.#transact((rows, now) => rows.list(scope, prefix, after, limit, now, maxBytes));
  }

  /** Workers holds back the object's replies and requests until what it has written is safe. */
  async commit(scope: string, { version, checks, ranges = [], writes }: Commit): Promise<boolean> {
    const landed = this.#transact((rows, now) => {
      const holds =
        checks.every((check) => rows.versionOf(scope, check.key, now) === check.version) &&
        ranges.every((range) => rows.rangeHolds(scope, range, now));
      if (holds) for (const write of writes) rows.write(scope, write, version, now);
      return holds;
    });
    if (landed && writes.some(({ ttlMs }) => ttlMs !== undefined)) await this.#setAlarm();
    return landed;
  }

  /** For the object's alarm. While expired rows are left, the next alarm is due at once. */
  async purge(): Promise<void> {
    this.#alarmAt = Infinity;
    this.#transact((rows, now) => rows.purge(now));
    await this.#setAlarm();
  }

  /** An object has one alarm, so it is only ever moved to an earlier time. */
  async #setAlarm(): Promise<void> {
    const due = Math.ceil((this.#rows.nextExpiry() ?? Infinity) / ALARM_STEP_MS) * ALARM_STEP_MS;
    if (due >= this.#alarmAt) return;
    this.#alarmAt = due;
    await this.storage.setAlarm(due);
  }

  #transact<T>(work: (rows: Rows, now: number) => T): T {
    if (!this.#isSetUp) this.storage.transactionSync(() => this.#rows.setUp());
    this.#isSetUp = true;
    return this.storage.transactionSync(() => work(this.#rows, Date.now()));
  }
}
