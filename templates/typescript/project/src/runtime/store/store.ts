import type { Logger } from "../api/context.js";

/** The layout of stored data. A backend records it, and refuses a store with a higher one. */
export const FORMAT_VERSION = 1;

export interface Entry {
  /** JSON text. */
  value: string;
  /** The version of the commit that wrote it. */
  version: string;
}

export type Listed = Entry & { key: string };

/** The key must still have this version or, without one, still be absent. */
export interface Check {
  key: string;
  version?: string;
}

/** There must still be exactly `count` keys with from <= key < to. */
export interface RangeCheck {
  from: string;
  to: string;
  count: number;
}

/** No value deletes the key. `ttlMs` is judged by the store's clock. */
export interface Write {
  key: string;
  value?: string;
  ttlMs?: number;
}

export interface Commit {
  /** Unique to this commit, so versions are never reused. Every written key takes it. */
  version: string;
  checks: Check[];
  ranges?: RangeCheck[];
  /** At most one per key. With none, the commit only tells whether its checks hold. */
  writes: Write[];
}

export interface Count {
  count: number;
  resetMs: number;
}

/**
 * All that a backend provides; every guarantee is written once, above it.
 *
 * A scope is one user's records: 43 characters of base64url. Keys are 1 to 1,024 printable ASCII
 * characters. An expired key is absent at once. A backend that cannot be reached throws
 * StoreUnavailable within two seconds; a commit that threw may or may not have landed.
 */
export interface Store {
  get(scope: string, key: string): Promise<Entry | undefined>;
  /**
   * Up to `limit` keys that start with `prefix` and sort after `after`, in byte order. It may stop
   * sooner, after the record that brings the values to `maxBytes` of UTF-8.
   */
  list(
    scope: string,
    prefix: string,
    after: string,
    limit: number,
    maxBytes?: number,
  ): Promise<Listed[]>;
  /** All or nothing: false, with nothing written, if a check fails. */
  commit(scope: string, commit: Commit): Promise<boolean>;
  /** Adds one to a counter that restarts `windowMs` after its first hit. For shared backends. */
  count?(scope: string, key: string, windowMs: number): Promise<Count>;
  /** For `ctx.db()`, where the store is a database that the author's tables can share. */
  openSql?(options: SqlOptions): SqlSession;
  close(): Promise<void>;
}

export interface SqlOptions {
  /** Whether all statements form one transaction, which only `commit` can end. */
  isTransaction: boolean;
  /** The locks of a process that freezes must end within this time. */
  leaseMs: number;
}

/** The author's own statements during one call. It takes a connection at the first of them. */
export interface SqlSession {
  /** What `ctx.db()` gives. */
  readonly client: unknown;
  /** The database rolled the transaction back to let another through, so it should run again. */
  readonly hasConflict: boolean;
  /** Set once its connection has failed. */
  readonly outage?: StoreUnavailable;
  /** As `Store.commit`, and the author's statements commit with it or not at all. */
  commit(scope: string, commit: Commit): Promise<boolean>;
  /** Gives the connection back until the next statement, unless a transaction is open. */
  releaseIfIdle(): void;
  /** Rolls back what has not been committed, after the statements that are under way. */
  end(): void;
  /** Breaks the connection at once. */
  abort(): void;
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
  /** MCP_STORE_ALLOW_LOSS. */
  allowLoss?: boolean;
  /** MCP_STORE_POOL_SIZE. */
  poolSize?: number;
  log: Logger;
}

/** What each backend exports as `open`. It throws StartupError if the store cannot be used. */
export type OpenStore = (options: StoreOptions) => Promise<Store>;

/** The store is down or busy. The same call may work later. */
export class StoreUnavailable extends Error {}

/** The store takes no more data until its operator makes room. */
export class StoreFull extends StoreUnavailable {}

/** Both ends of what `list` reads: from <= key < to. Keys hold only the characters " " to "~". */
export function keyRange(prefix: string, after: string): [from: string, to: string] {
  return [after >= prefix ? `${after} ` : prefix, `${prefix}\x7f`];
}

export function charsIn(entries: Entry[]): number {
  return entries.reduce((sum, { value }) => sum + value.length, 0);
}
