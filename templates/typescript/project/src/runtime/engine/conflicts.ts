import type { Scope } from "../store/scope.js";
import { sleep, TimedOut, within } from "../store/time.js";
import { Transaction } from "../store/transaction.js";

/** How long one transaction may keep the others in its queue waiting. It may be slow, or stuck. */
const TURN_MS = 1000;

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

/** What a step returns when something that it read has changed, so that it must run again. */
export const CONFLICT: unique symbol = Symbol("conflict");

/**
 * Runs `step` in new transactions until one has no conflict. Those that conflict over one record
 * take turns in `queues`: retrying at once would run each of them dozens of times.
 */
export async function untilNoConflict<T>(
  scope: Scope,
  queues: Queues,
  execution: { throwIfStopped(): void },
  step: (tx: Transaction) => Promise<T | typeof CONFLICT>,
): Promise<T> {
  const first = new Transaction(scope);
  const firstResult = await step(first);
  if (firstResult !== CONFLICT) return firstResult;

  async function retry(): Promise<T> {
    for (let round = 1; ; round++) {
      execution.throwIfStopped();
      const result = await step(new Transaction(scope));
      if (result !== CONFLICT) return result;
      await sleep(Math.random() * Math.min(2 ** round, 50));
    }
  }
  let retried!: Promise<T>;
  await queues.run(first.contended, () =>
    within(TURN_MS, (retried = retry())).catch((error: unknown) => {
      if (!(error instanceof TimedOut)) throw error;
    }),
  );
  return retried;
}
