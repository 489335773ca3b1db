import { StoreUnavailable, type Entry, type Listed, type Store } from "./store.js";

type Row = Entry & { expiresAt: number };

/** One process's store, lost when it ends: for tests and prototypes. */
export function memoryStore(maxBytes: number = 64 * 1024 * 1024): Store {
  const scopes = new Map<string, Map<string, Row>>();
  let bytes = 0;
  const live = (scope: string, key: string): Row | undefined => {
    const row = scopes.get(scope)?.get(key);
    return row && row.expiresAt > Date.now() ? row : undefined;
  };
  return {
    get: async (scope, key) => live(scope, key),
    async list(scope, prefix, after, limit): Promise<Listed[]> {
      return [...(scopes.get(scope)?.keys() ?? [])]
        .filter((key) => key.startsWith(prefix) && key > after && live(scope, key))
        .sort()
        .slice(0, limit)
        .map((key) => ({ key, ...live(scope, key)! }));
    },
    async commit(scope, { version, checks, writes }) {
      if (checks.some((check) => live(scope, check.key)?.version !== check.version)) return false;
      if (bytes > maxBytes) throw new StoreUnavailable("The memory store is full.");
      const rows = scopes.get(scope) ?? new Map<string, Row>();
      scopes.set(scope, rows);
      for (const { key, value, ttlMs = Infinity } of writes) {
        bytes += (value?.length ?? 0) - (rows.get(key)?.value.length ?? 0);
        if (value === undefined) rows.delete(key);
        else rows.set(key, { value, version, expiresAt: Date.now() + ttlMs });
      }
      return true;
    },
    async ping() {},
    async close() {},
  };
}
