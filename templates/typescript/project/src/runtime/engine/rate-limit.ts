import type { Scope } from "../store/scope.js";
import type { Count } from "../store/store.js";
import { within } from "../store/time.js";
import { Refusal } from "./refusal.js";

const WINDOW_MS = 60_000;
/** A store that is slower than this must not hold up calls that need nothing else of it. */
const STORE_WAIT_MS = 250;

/** Counts requests per minute: in the store where replicas share one, else in this process. */
export class RateLimiter {
  /** In order of expiry, as every window is equally long. */
  readonly #windows = new Map<string, { count: number; endsAt: number }>();
  #storeState: "answering" | "failing" | "being tried" = "answering";

  /** Throws a Refusal once the user has used up `limit` on any replica. */
  async spend(scope: Scope, counter: string, limit: number): Promise<void> {
    const here = this.#countHere(scope.id + counter);
    const shared = scope.store.count && (await this.#countInStore(scope, counter));
    refuseAbove(limit, shared ?? here);
  }

  /** The same, but counted in this process alone. */
  spendHere(key: string, limit: number): void {
    refuseAbove(limit, this.#countHere(key));
  }

  async #countInStore({ store, id }: Scope, counter: string): Promise<Count | undefined> {
    if (this.#storeState === "being tried") return undefined;
    const wasAnswering = this.#storeState === "answering";
    if (!wasAnswering) this.#storeState = "being tried";
    const counted = within(STORE_WAIT_MS, store.count!(id, counter, WINDOW_MS)).catch(
      () => undefined,
    );
    void counted.then((count) => (this.#storeState = count ? "answering" : "failing"));
    // After a failure, calls try the store one at a time and do not wait for it.
    return wasAnswering ? counted : undefined;
  }

  #countHere(key: string): Count {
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

function refuseAbove(limit: number, { count, resetMs }: Count): void {
  if (count <= limit) return;
  const wait = Math.max(1, Math.ceil(resetMs / 1000));
  const message = `Rate limit reached: ${limit} calls a minute. Retry in ${wait} seconds.`;
  throw new Refusal("rate_limited", message, wait);
}
