import { Refusal } from "../errors.js";
import type { Space } from "../store/space.js";
import type { Count } from "../store/store.js";

const WINDOW_MS = 60_000;

/** Counts in the store where replicas share one, and otherwise in this process. */
export class RateLimiter {
  /** In order of expiry, as every window is equally long. */
  readonly #windows = new Map<string, { count: number; endsAt: number }>();

  async spend({ store, scope }: Space, counter: string, limit: number): Promise<void> {
    const here = (): Count => this.#count(scope + counter);
    // While the store is down, tools that do not need it go on, under this replica's own count.
    const { count, resetMs } = store.count
      ? await store.count(scope, counter, WINDOW_MS).catch(here)
      : here();
    if (count <= limit) return;
    const wait = Math.max(1, Math.ceil(resetMs / 1000));
    const message = `Rate limit reached: ${limit} calls a minute. Retry in ${wait} seconds.`;
    throw new Refusal("rate_limited", message, wait);
  }

  #count(key: string): Count {
    const now = Date.now();
    for (const [old, { endsAt }] of this.#windows) {
      if (endsAt > now) break;
      this.#windows.delete(old);
    }
    let window = this.#windows.get(key);
    if (!window) this.#windows.set(key, (window = { count: 0, endsAt: now + WINDOW_MS }));
    return { count: ++window.count, resetMs: window.endsAt - now };
  }
}
