import type { Logger } from "../log.js";

/** The layout of stored data. A backend records it, and refuses a store with a higher one. */
export const FORMAT_VERSION = 1;

export interface Entry {
  /** JSON text. */
  value: string;
  /** The version of the commit that wrote it. */
  version: string;
}

export interface Commit {
  /** Unique to this commit, so versions are never reused. Every written key takes it. */
  version: string;
  /** Each key must still have this version or, without one, still be absent. */
  checks: { key: string; version?: string }[];
  /** At most one per key. No value deletes the key; `ttlMs` is judged by the store's clock. */
  writes: { key: string; value?: string; ttlMs?: number }[];
}

/**
 * All that a backend provides; every guarantee is written once, above it.
 *
 * A scope is one user's space: 43 characters of base64url. Keys are 1 to 1,024 printable ASCII
 * characters. An expired key is absent at once. A backend that cannot be reached throws
 * StoreUnavailable within two seconds; a commit that threw may or may not have landed.
 */
export interface Store {
  get(scope: string, key: string): Promise<Entry | undefined>;
  /** Up to `limit` keys that start with `prefix` and sort after `after`, in byte order. */
  list(scope: string, prefix: string, after: string, limit: number): Promise<Listed[]>;
  /** All or nothing: false, with nothing written, if a check fails. */
  commit(scope: string, commit: Commit): Promise<boolean>;
  /** Adds one to a counter that restarts `windowMs` after its first hit. For shared backends. */
  count?(scope: string, key: string, windowMs: number): Promise<Count>;
  ping(): Promise<void>;
  close(): Promise<void>;
}

export type Listed = Entry & { key: string };

export interface Count {
  count: number;
  resetMs: number;
}

export interface StoreOptions {
  /** The whole of MCP_STORE_URL. */
  url: string;
  /** Keeps servers that share a database apart: `[a-z][a-z0-9-]*`. */
  namespace: string;
  /** Part of the default SQLite file's name, so that two projects with one name do not meet. */
  projectId?: string;
  /** The project's folder, which relative paths start from. */
  root: string;
  log: Logger;
}

/** What each backend's file exports. It throws StartupError if the store cannot be used. */
export type OpenStore = (options: StoreOptions) => Promise<Store>;

/** The store is down, busy or full. The same call may work later. */
export class StoreUnavailable extends Error {}
