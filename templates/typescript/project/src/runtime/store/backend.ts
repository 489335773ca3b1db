// What the database backends share.
import type { Logger } from "../api/context.js";
import { StartupError } from "../api/errors.js";
import { FORMAT_VERSION, StoreFull, StoreUnavailable } from "./store.js";

/** How long one operation may take, within the two seconds that Store promises. */
export const TIMEOUT_MS = 1800;
/** Start-up is more patient: a database may be waking up, or busy with the other replicas. */
export const STARTUP_MS = 10_000;
/** The most expired records that one statement or script removes. */
export const PURGE_BATCH = 500;
const PURGE_EVERY_MS = 30_000;

/** Puts values in the `{{name}}` places of a statement. They must be quoted already. */
export function fill(statement: string, values: Record<string, string | number>): string {
  return statement.replace(/\{\{(\w+)\}\}/g, (_, name: string) => String(values[name]));
}

export function checkFormat(found: unknown): void {
  if (Number(found) <= FORMAT_VERSION) return;
  throw new Error(
    `its data has format ${found}, from a newer version of this server, and this version reads ` +
      `format ${FORMAT_VERSION}. Nothing was changed. Run the newer version, or use another store`,
  );
}

export function cannotOpen(store: string, error: unknown): StartupError {
  const hint = /self.signed|unable to (get|verify)/i.test(reason(error))
    ? " If its certificate comes from a private authority, set NODE_EXTRA_CA_CERTS to that authority's PEM file, in the environment and not in .env. For PostgreSQL, ?sslrootcert=FILE in the URL does the same."
    : "";
  return new StartupError(`Cannot use ${store} (set by MCP_STORE_URL): ${reason(error)}.${hint}`);
}

export function unavailable(store: string, error: unknown, isFull: boolean): StoreUnavailable {
  const message = `Cannot use ${store}: ${reason(error)}.`;
  return isFull ? new StoreFull(message) : new StoreUnavailable(message);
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
