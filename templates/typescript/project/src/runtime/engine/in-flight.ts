import { OutcomeUnknown, ToolError } from "../api/errors.js";
import { StoreUnavailable } from "../store/store.js";
import { sleep } from "../store/time.js";
import { Execution, GRACE_MS, type ExecutionOptions } from "./execution.js";
import { Refusal } from "./refusal.js";

/** How long a commit that must not be lost is tried again while the store is down. */
const RETRY_FOR_MS = 10 * 60_000;
const RETRY_EVERY_MS = 200;

/** All that this process is doing, so that it can be capped and drained. */
export class InFlight {
  /** Shutdown has begun to stop executions, so none begins. */
  closing = false;
  /** An execution past its deadline counts until its code returns, since it still holds memory. */
  readonly #executions = new Set<Execution>();
  readonly #forget = (execution: Execution): void => void this.#executions.delete(execution);
  /** Counted apart from executions, so that an outage leaves room for tools that need no store. */
  #pendingCommits = 0;

  constructor(private readonly max: number) {}

  /** The caller must `end` it. */
  begin(options: ExecutionOptions): Execution {
    if (this.closing) throw new Refusal("shutdown", "The server is shutting down. Retry.", 1);
    if (this.#executions.size >= this.max) {
      throw new Refusal("busy", "The server has too many calls in flight. Retry in a moment.", 1);
    }
    const execution = new Execution(options, this.#forget);
    this.#executions.add(execution);
    return execution;
  }

  /** Runs the author's code as one execution, from its beginning to its end. */
  async run<T>(options: ExecutionOptions, code: (execution: Execution) => Promise<T>): Promise<T> {
    const execution = this.begin(options);
    try {
      return await execution.watch(code(execution));
    } catch (error) {
      throw causeOf(error, execution);
    } finally {
      execution.end();
    }
  }

  /** Commits what must not be lost. If the store is down, throws and keeps trying in the background. */
  async persist(commit: () => Promise<boolean>): Promise<boolean> {
    try {
      return await commit();
    } catch (error) {
      if (error instanceof StoreUnavailable) void this.#keepTrying(commit);
      throw error;
    }
  }

  /**
   * Takes back, in the background, a commit that threw and yet may have landed. Only a commit that
   * was under way when the store went down can have landed, so at most `max` of these are kept.
   */
  undo(commit: () => Promise<unknown>): void {
    if (this.#pendingCommits < this.max) void this.#keepTrying(commit);
  }

  async #keepTrying(commit: () => Promise<unknown>): Promise<void> {
    this.#pendingCommits++;
    const giveUpAt = Date.now() + RETRY_FOR_MS;
    for (let failed = true; failed && Date.now() < giveUpAt;) {
      await sleep(RETRY_EVERY_MS);
      failed = await commit().then(
        () => false,
        () => true,
      );
    }
    this.#pendingCommits--;
  }

  /** Resolves when the executions that are running now have ended, and all results are saved. */
  async presentWorkEnded(): Promise<void> {
    const present = [...this.#executions];
    while (this.#pendingCommits > 0 || present.some(({ ended }) => !ended)) await sleep(50);
  }

  /** For when no client is left: only a write is worth finishing. */
  stopAllButWrites(): void {
    this.closing = true;
    for (const execution of this.#executions) if (!execution.isWrite) execution.stop("shutdown");
  }

  /** Waits for all executions, stops those left at the deadline, and lets them record their end. */
  async drain(deadlineMs: number, alsoBusy: () => boolean = () => false): Promise<void> {
    const isBusy = (): boolean =>
      this.#pendingCommits > 0 || [...this.#executions].some(({ ended }) => !ended) || alsoBusy();
    const idleWithin = async (ms: number): Promise<void> => {
      const end = Date.now() + ms;
      while (isBusy() && Date.now() < end) await sleep(10);
    };
    await idleWithin(deadlineMs);
    this.closing = true;
    for (const execution of this.#executions) execution.stop("shutdown");
    await idleWithin(2 * GRACE_MS);
  }
}

/** Libraries wrap an abort in errors of their own, so a stop outranks all but a deliberate error. */
export function causeOf(error: unknown, execution: Execution): unknown {
  const deliberate = error instanceof ToolError || error instanceof OutcomeUnknown;
  return deliberate ? error : (execution.stopped ?? error);
}
