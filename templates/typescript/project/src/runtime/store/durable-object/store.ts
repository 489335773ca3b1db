import { TIMEOUT_MS, unavailable } from "../backend.js";
import type { Store } from "../store.js";
import { within } from "../time.js";
import type { ScopeRecords } from "./records.js";

/** One Durable Object for each scope. `recordsOf` must give a new stub each time: one can break. */
export function durableObjectStore(recordsOf: (scope: string) => ScopeRecords): Store {
  async function ask<T>(scope: string, step: (records: ScopeRecords) => Promise<T>): Promise<T> {
    try {
      return await within(TIMEOUT_MS, step(recordsOf(scope)));
    } catch (error) {
      // An error loses its class on the way from another object, so only its text tells.
      throw unavailable("the Durable Object", error, String(error).includes("SQLITE_FULL"));
    }
  }
  return {
    get: (scope, key) => ask(scope, (records) => records.get(scope, key)),
    list: (scope, prefix, after, limit, maxBytes) =>
      ask(scope, (records) => records.list(scope, prefix, after, limit, maxBytes)),
    commit: (scope, commit) => ask(scope, (records) => records.commit(scope, commit)),
    async close() {},
  };
}
