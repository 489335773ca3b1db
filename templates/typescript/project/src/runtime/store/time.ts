// These use the global timers, so that tests can put fake ones in their place.

/** Resolves after `ms`, or as soon as `signal` aborts. */
export function sleep(ms: number, signal?: AbortSignal): Promise<void> {
  return new Promise((resolve) => {
    if (signal?.aborted) return resolve();
    const timer = setTimeout(wake, ms);
    signal?.addEventListener("abort", wake);
    function wake(): void {
      clearTimeout(timer);
      signal?.removeEventListener("abort", wake);
      resolve();
    }
  });
}

export class TimedOut extends Error {}

/**
 * Settles as `work` does, or rejects with TimedOut after `ms`. The work itself is not stopped.
 * `spentMs` of that time may have gone on an earlier step.
 */
export function within<T>(ms: number, work: Promise<T>, spentMs: number = 0): Promise<T> {
  return new Promise((resolve, reject) => {
    const timer = setTimeout(() => reject(new TimedOut(`no answer within ${ms} ms`)), ms - spentMs);
    work.then(resolve, reject).finally(() => clearTimeout(timer));
  });
}
