// How `ctx.store` and handles reach the store during one execution.
import { MidwayError } from "../api/errors.js";
import { TooLong, toPlain } from "../store/json.js";
import { put } from "../store/scope.js";
import { StoreUnavailable, type Write } from "../store/store.js";
import { Transaction } from "../store/transaction.js";
import { CONFLICT, Queues, untilNoConflict } from "./conflicts.js";
import type { Execution } from "./execution.js";
import type { UserRequest } from "./request.js";

/** One transaction, or one page of a list, may hold this many records of the largest size. */
export const LARGEST_RECORDS = 4;

export interface Records {
  /** For reads that change nothing. */
  read(): Transaction;
  /** Changes one key. Changes of the same key never overlap. */
  change<T>(key: string, step: (tx: Transaction) => Promise<T>): Promise<T>;
  /** A read that may prolong a record's life, which the author would not call a change. */
  refresh<T>(step: (tx: Transaction) => Promise<T>): Promise<T>;
  /** Writes an author's value, unless JSON cannot hold it or it is too large. */
  save(tx: Transaction, key: string, value: unknown, ttlMs?: number): void;
}

/** Each change commits at once. */
export class ImmediateRecords implements Records {
  /** The commits that have landed, or may have. */
  changes = 0;

  constructor(
    private readonly request: UserRequest,
    private readonly execution: Pick<Execution, "throwIfStopped"> = { throwIfStopped() {} },
  ) {}

  read(): Transaction {
    return new Transaction(this.request.scope);
  }

  change<T>(_key: string, step: (tx: Transaction) => Promise<T>): Promise<T> {
    return this.#transact(step, async (tx) => {
      this.changes++;
      const landed = await tx.commit();
      if (!landed) this.changes--;
      return landed;
    });
  }

  refresh<T>(step: (tx: Transaction) => Promise<T>): Promise<T> {
    // A store that is full or read-only cannot prolong the record, but what was read is still good.
    return this.#transact(step, (tx) =>
      tx.commit().catch((error: unknown) => {
        if (error instanceof StoreUnavailable) return true;
        throw error;
      }),
    );
  }

  save(tx: Transaction, key: string, value: unknown, ttlMs?: number): void {
    save(this.request, tx, key, value, ttlMs);
  }

  #transact<T>(
    step: (tx: Transaction) => Promise<T>,
    commit: (tx: Transaction) => Promise<boolean>,
  ): Promise<T> {
    const { scope, engine } = this.request;
    return untilNoConflict(scope, engine.queues, this.execution, async (tx) => {
      const result = await step(tx);
      return (await commit(tx)) ? result : CONFLICT;
    });
  }
}

/** For a rerunnable tool: all changes wait in one transaction, to commit with its result. */
export function deferredRecords(request: UserRequest, transaction: Transaction): Records {
  const queues = new Queues();
  return {
    read: () => transaction,
    change: (key, step) => queues.run(key, () => step(transaction)),
    refresh: (step) => step(transaction),
    save: (tx, key, value, ttlMs) => save(request, tx, key, value, ttlMs),
  };
}

function save(
  request: UserRequest,
  tx: Transaction,
  key: string,
  value: unknown,
  ttlMs?: number,
): void {
  const max = request.engine.settings.MCP_MAX_RECORD_CHARS;
  const tooLarge = (what: string, limit: number): MidwayError =>
    new MidwayError(
      `That is too much to store, so it was not stored: ${what} at most ${limit} characters (MCP_MAX_RECORD_CHARS).`,
    );
  if (value === undefined) throw new TypeError("Cannot store undefined: it is not JSON.");
  let write: Write;
  try {
    write = put(key, toPlain(value, { maxChars: max }), ttlMs);
  } catch (error) {
    throw error instanceof TooLong ? tooLarge("a record holds", max) : error;
  }
  if (write.value!.length > max) throw tooLarge("a record holds", max);
  if (tx.pendingChars + write.value!.length > LARGEST_RECORDS * max) {
    throw tooLarge("one call stores", LARGEST_RECORDS * max);
  }
  tx.write(write);
}
