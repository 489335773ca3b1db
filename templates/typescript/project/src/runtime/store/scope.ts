import { digest, newVersion } from "./ids.js";
import type { Check, RangeCheck, Store, Write } from "./store.js";

export interface Found<T> {
  value: T;
  version: string;
}

export interface CommitOptions {
  version?: string;
  ranges?: RangeCheck[];
  /** Commits in the store's place: an SQL session, whose statements then commit too. */
  via?: Pick<Store, "commit">;
}

/** A write of one of the runtime's own records. What an author stores passes `toPlain` first. */
export function put(key: string, value: unknown, ttlMs?: number): Write {
  return { key, value: JSON.stringify(value), ttlMs: ttlMs && Math.ceil(ttlMs) };
}

const MAX_REMEMBERED_IDS = 1000;
const recentIds = new Map<string, string>();

/** `user` is JSON. Every call needs an id, and a look-up is cheaper than a digest. */
function idOf(user: string): string {
  let id = recentIds.get(user);
  if (id === undefined) {
    if (recentIds.size >= MAX_REMEMBERED_IDS) recentIds.clear();
    recentIds.set(user, (id = digest(user)));
  }
  return id;
}

/** One user's records. Nothing else reaches the store, so no owner check can be missed. */
export class Scope {
  readonly id: string;

  /** `user` is a caller's id, `null` for the server's own records, or a list for a feature's. */
  constructor(
    readonly store: Store,
    user: string | null | string[],
  ) {
    this.id = idOf(JSON.stringify(user));
  }

  async get<T>(key: string): Promise<Found<T> | undefined> {
    const entry = await this.store.get(this.id, key);
    return entry && { value: JSON.parse(entry.value) as T, version: entry.version };
  }

  commit(
    checks: Check[],
    writes: Write[],
    { version = newVersion(), ranges, via = this.store }: CommitOptions = {},
  ): Promise<boolean> {
    return via.commit(this.id, { version, checks, ranges, writes });
  }
}
