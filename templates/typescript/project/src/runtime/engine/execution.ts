import { Refusal } from "./refusal.js";

/** How long the author's code gets to return after its signal aborts, before we answer for it. */
export const GRACE_MS = 1000;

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

export interface ExecutionOptions {
  timeoutMs: number;
  /** A begun write: only its deadline, a cancel of its task or the end of shutdown stops it. */
  isWrite?: boolean;
  /** The client's cancellation. It is linked when the author's code first reads `ctx.signal`. */
  cancellation?: () => AbortSignal;
}

/** One run of the author's code: its deadline, and every way to stop it. */
export class Execution {
  readonly isWrite: boolean;
  stopped?: Stopped;
  /** Its request has been answered. The code itself may still run, if it ignores its signal. */
  ended = false;
  #cancellation?: () => AbortSignal;
  #controller?: AbortController;
  #timer: ReturnType<typeof setTimeout>;
  #giveUp?: (reason: Stopped) => void;
  #running = false;
  #atStop?: (() => void)[];
  #atEnd?: (() => void)[];

  /** `onGone` is called once it has ended and its code has returned. */
  constructor(
    { timeoutMs, isWrite = false, cancellation }: ExecutionOptions,
    private readonly onGone: (execution: Execution) => void,
  ) {
    this.isWrite = isWrite;
    this.#cancellation = isWrite ? undefined : cancellation;
    this.#timer = setTimeout(() => this.stop("timeout"), timeoutMs);
  }

  get signal(): AbortSignal {
    if (!this.#controller) {
      this.#controller = new AbortController();
      if (this.stopped) this.#controller.abort(this.stopped);
      const cancellation = this.#cancellation?.();
      if (cancellation?.aborted) this.stop("cancelled");
      cancellation?.addEventListener("abort", () => this.stop("cancelled"));
    }
    return this.#controller.signal;
  }

  stop(reason: Stopped["reason"]): void {
    if (this.stopped || this.ended) return;
    const stopped = (this.stopped = new Stopped(reason));
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#giveUp?.(stopped), GRACE_MS);
    this.#atStop?.forEach((interrupt) => interrupt());
    this.#controller?.abort(stopped);
  }

  throwIfStopped(): void {
    if (this.stopped) throw this.stopped;
  }

  /** Settles as `code` does. If that ignores a stop, this rejects, and the code goes on alone. */
  watch<T>(code: Promise<T>): Promise<T> {
    this.#running = true;
    const returned = (): void => {
      this.#running = false;
      if (this.ended) this.onGone(this);
    };
    return new Promise((resolve, reject) => {
      this.#giveUp = reject;
      code.then(returned, returned);
      code.then(resolve, reject);
    });
  }

  /**
   * Runs `interrupt` when the execution is stopped, also by the client's cancellation. Each rerun
   * may add one, and a signal with over ten listeners would print a warning.
   */
  atStop(interrupt: () => void): void {
    // Reading `signal` is what links the client's cancellation.
    if (this.signal.aborted) interrupt();
    else (this.#atStop ??= []).push(interrupt);
  }

  /** Runs `release` when the execution ends, as to give a database connection back. */
  atEnd(release: () => void): void {
    if (this.ended) release();
    else (this.#atEnd ??= []).push(release);
  }

  end(): void {
    this.ended = true;
    this.#atEnd?.forEach((release) => release());
    clearTimeout(this.#timer);
    if (!this.#running) this.onGone(this);
  }
}
