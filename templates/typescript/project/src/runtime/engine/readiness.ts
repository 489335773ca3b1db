import { randomId } from "../store/ids.js";
import { put, Scope } from "../store/scope.js";
import { within } from "../store/time.js";
import type { Engine } from "./engine.js";
import { stackOf } from "./text.js";

const READY_WITHIN_MS = 3000;
/** More than a page of SQLite or PostgreSQL, so that it cannot hide in a full one's spare room. */
const PROBE_CHARS = 10_000;

/** Gives the check behind /readyz. Anyone may call that, so those who come at once share one. */
export function readinessCheck(
  engine: Engine,
  alsoCheck?: () => Promise<unknown>,
): () => Promise<boolean> {
  let latest: { result: Promise<boolean>; sharedUntil: number } | undefined;
  return () => {
    // A host may drop a check with the request that began it, and then it never settles.
    if (latest && Date.now() < latest.sharedUntil) return latest.result;
    const check = {
      result: isReady(engine, alsoCheck).finally((): void => void (check.sharedUntil = 0)),
      sharedUntil: Date.now() + READY_WITHIN_MS,
    };
    latest = check;
    return check.result;
  };
}

async function isReady(
  { services, store, log }: Engine,
  alsoCheck?: () => Promise<unknown>,
): Promise<boolean> {
  // A store that is full, locked or read-only still answers a ping, so this writes.
  async function probeStore(): Promise<void> {
    const scope = new Scope(store, null);
    const key = `ready:${randomId()}`;
    await scope.commit([], [put(key, "x".repeat(PROBE_CHARS), 60_000)]);
    await scope.commit([], [{ key }]);
  }
  try {
    const checks = Promise.all([services.ready?.(), probeStore(), alsoCheck?.()]);
    const [ready] = await within(READY_WITHIN_MS, checks);
    return ready !== false;
  } catch (error) {
    log.warn({ error: stackOf(error) }, "not ready");
    return false;
  }
}
