import { setTimeout as sleep } from "node:timers/promises";
import { Refusal } from "../errors.js";
import { StoreUnavailable } from "../store/store.js";

/** How long a body gets to return after its signal aborts, before the call is answered for it. */
const GRACE_MS = 1000;
const PERSIST_MS = 10 * 60_000;

const STOPS = {
  cancelled: "The call was cancelled.",
  timeout: "The call did not finish within its deadline.",
  shutdown: "The server shut down before the call finished.",
  taken_over: "Another attempt took this call over. Retry with the same idempotency_key.",
} as const;

export class Stopped extends Refusal {
  constructor(readonly reason: keyof typeof STOPS) {
    super(reason, STOPS[reason], reason === "shutdown" || reason === "taken_over" ? 1 : undefined);
  }
}

/** One piece of work in flight: its deadline, and every way to stop it. */
export class Run {
  stopped?: Stopped;
  /** The client's signal, if its going away stops this run. Linked on first use, which is dear. */
  follows?: () => AbortSignal;
  readonly #controller = new AbortController();
  #timer: NodeJS.Timeout;
  #giveUp?: (reason: Stopped) => void;
  #ended = false;

  constructor(
    private readonly all: Set<Run>,
    timeoutMs: number,
    /** A begun write: only its deadline, a cancel of its task or the end of shutdown stops it. */
    readonly isWrite: boolean,
  ) {
    this.#timer = setTimeout(() => this.stop("timeout"), timeoutMs);
    all.add(this);
  }

  get signal(): AbortSignal {
    const client = this.isWrite ? undefined : this.follows?.();
    this.follows = undefined;
    if (client?.aborted) this.stop("cancelled");
    client?.addEventListener("abort", () => this.stop("cancelled"));
    return this.#controller.signal;
  }

  stop(reason: Stopped["reason"]): void {
    if (this.stopped || this.#ended) return;
    const stopped = (this.stopped = new Stopped(reason));
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#giveUp?.(stopped), GRACE_MS);
    this.#controller.abort(stopped);
  }

  throwIfStopped(): void {
    if (this.stopped) throw this.stopped;
  }

  /** Settles as `body` does, unless that ignores its signal. Then the body goes on alone. */
  watch<T>(body: Promise<T>): Promise<T> {
    return new Promise((resolve, reject) => {
      this.#giveUp = reject;
      body.then(resolve, reject);
    });
  }

  end(): void {
    this.#ended = true;
    clearTimeout(this.#timer);
    this.all.delete(this);
  }
}

/** For the author's code that comes before a run: checks of the arguments, and `confirm`. */
export function withDeadline<T>(ms: number, step: Promise<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    const timer = setTimeout(() => reject(new Stopped("timeout")), ms);
    step.then(resolve, reject).finally(() => clearTimeout(timer));
  });
}

/** All that this process is doing, so that it can be capped and drained. */
export class Work {
  /** Shutdown has begun to stop work, so none begins. */
  closing = false;
  readonly #runs = new Set<Run>();
  /** Apart from the runs, so that an outage leaves room for tools that need no store. */
  readonly #retries = new Set<Run>();

  constructor(private readonly maxRuns: number) {}

  begin(timeoutMs: number, isWrite: boolean = false): Run {
    if (this.closing) throw new Refusal("shutdown", "The server is shutting down. Retry.", 1);
    if (this.#runs.size < this.maxRuns) return new Run(this.#runs, timeoutMs, isWrite);
    throw new Refusal("busy", "The server has too many calls in flight. Retry in a moment.", 1);
  }

  /** Commits what must not be lost. If the store is down, throws and keeps trying in the background. */
  async persist(commit: () => Promise<boolean>): Promise<boolean> {
    try {
      return await commit();
    } catch (error) {
      if (error instanceof StoreUnavailable) void this.#retry(commit);
      throw error;
    }
  }

  /** Takes back a commit that threw. Only those in flight when the store went can have landed. */
  undo(commit: () => Promise<unknown>): void {
    if (this.#retries.size < this.maxRuns) void this.#retry(commit);
  }

  async #retry(commit: () => Promise<unknown>): Promise<void> {
    const run = new Run(this.#retries, PERSIST_MS, true);
    for (let failed = true; failed && !run.stopped;) {
      await sleep(200);
      failed = await commit().then(
        () => false,
        () => true,
      );
    }
    run.end();
  }

  /** For when no client is left: only a write is worth finishing. */
  stopAllButWrites(): void {
    this.closing = true;
    for (const run of this.#runs) if (!run.isWrite) run.stop("shutdown");
  }

  /** Waits for all work, stops what is left at the deadline, and lets that record its end. */
  async drain(deadlineMs: number, alsoBusy: () => boolean = () => false): Promise<void> {
    const idleWithin = async (ms: number): Promise<void> => {
      const end = Date.now() + ms;
      const busy = (): boolean => this.#runs.size + this.#retries.size > 0 || alsoBusy();
      while (busy() && Date.now() < end) await sleep(10);
    };
    await idleWithin(deadlineMs);
    this.closing = true;
    for (const run of this.#runs) run.stop("shutdown");
    await idleWithin(2 * GRACE_MS);
  }
}
