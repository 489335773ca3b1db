import type { ToolContext } from "../../api/context.js";
import type { Progress } from "../client.js";
import { shortText } from "../text.js";

const INTERVAL_MS = 100;

/** Sends one request's progress: always increasing, and at most ten times a second. */
export class ProgressReporter {
  #send?: (progress: Progress) => void;
  #highest = -Infinity;
  #waiting?: Progress;
  #timer?: ReturnType<typeof setTimeout>;

  constructor(send: (progress: Progress) => void) {
    this.#send = send;
  }

  readonly report: ToolContext["progress"] = (done, total, message) => {
    if (!this.#send || !Number.isFinite(done) || done <= this.#highest) return;
    this.#highest = done;
    this.#waiting = {
      progress: done,
      total: Number.isFinite(total) ? total : undefined,
      message: message ? shortText(message) : undefined,
    };
    if (!this.#timer) this.#flush();
  };

  /** Nothing follows the result. A task outlives its request, and must not keep it in memory. */
  close(): void {
    clearTimeout(this.#timer);
    this.#send = undefined;
  }

  #flush(): void {
    this.#timer = this.#waiting && setTimeout(() => this.#flush(), INTERVAL_MS);
    if (this.#waiting) this.#send?.(this.#waiting);
    this.#waiting = undefined;
  }
}
