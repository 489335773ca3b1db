// What the database backends share.
import { StartupError } from "../errors.js";
import type { Logger } from "../log.js";
import { FORMAT_VERSION, StoreUnavailable } from "./store.js";

/** How long one operation may take, within the two seconds that Store promises. */
export const TIMEOUT_MS = 1800;
/** Start-up is more patient: a database may be waking up, or busy with the other replicas. */
export const STARTUP_MS = 10_000;
/** The most expired records that one statement or script removes. */
export const PURGE_BATCH = 500;
const PURGE_EVERY_MS = 30_000;

export function checkFormat(found: unknown): void {
  if (Number(found) <= FORMAT_VERSION) return;
  throw new Error(
    `its data has format ${found}, from a newer version of this server, and this version reads ` +
      `format ${FORMAT_VERSION}. Nothing was changed. Run the newer version, or use another store`,
  );
}

export function cannotOpen(store: string, error: unknown): StartupError {
  return new StartupError(`Cannot use ${store} (set by MCP_STORE_URL): ${reason(error)}.`);
}

export function unavailable(store: string, error: unknown): StoreUnavailable {
  return new StoreUnavailable(`Cannot use ${store}: ${reason(error)}.`);
}

/** Only the message, since a driver's error object can hold the whole connection's settings. */
function reason(error: unknown): string {
  const { message, code } = error as { message?: string; code?: string };
  return (message || code || "unknown error").replace(/\.$/, "");
}

/** A URL's host and port, which are safe to print. */
export function hostOf(url: string): string {
  // A raw / ? or # in a password would make its first half look like the host.
  const shape = /^\w+:\/\/(?:[^/?#]*@)?([^/?#@]*)(?:\/[^?#@]*(?:\?[^#]*)?|\?[^#@]*)?$/;
  const host = shape.exec(url)?.[1];
  if (host !== undefined && !/%(?![\da-f]{2})/i.test(url)) return host || "localhost";
  throw new StartupError(
    "MCP_STORE_URL is not of the form scheme://user:password@host:port/database. " +
      "In a password, write / as %2F, ? as %3F, # as %23 and % as %25.",
  );
}

/** Rejects if `work` takes longer than `ms`. From then on, `late()` tells it to send nothing. */
export function within<T>(ms: number, work: (late: () => boolean) => Promise<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    const end = performance.now() + ms;
    const timer = setTimeout(() => reject(new Error(`no answer within ${ms} ms`)), ms);
    work(() => performance.now() >= end)
      .then(resolve, reject)
      .finally(() => clearTimeout(timer));
  });
}

/** Calls `purge` now and then, and again shortly while it says there is more. Returns its stop. */
export function keepPurging(log: Logger, purge: () => Promise<boolean>): () => void {
  let stopped = false;
  let timer = setTimeout(run, 1000).unref();
  async function run(): Promise<void> {
    const more = await purge().catch((error: unknown) => {
      if (!stopped) log.warn(`Expired records were not purged this time. ${reason(error)}.`);
      return false;
    });
    if (!stopped) timer = setTimeout(run, more ? 20 : PURGE_EVERY_MS).unref();
  }
  return () => {
    stopped = true;
    clearTimeout(timer);
  };
}

/** Both ends of what `list` reads: from <= key < to. Keys hold only the characters " " to "~". */
export function keyRange(prefix: string, after: string): [from: string, to: string] {
  return [after >= prefix ? `${after} ` : prefix, `${prefix}\x7f`];
}
