// `ctx.db()`: the author's own SQL, on the database that holds the store.
import type { SqlSession } from "../store/store.js";
import type { Execution } from "./execution.js";
import type { UserRequest } from "./request.js";

/** A session that lasts as long as `execution`. Without one, the caller must end it. */
export function openSql(
  { engine }: UserRequest,
  execution: Execution | undefined,
  isTransaction: boolean = false,
): SqlSession {
  const leaseMs = engine.settings.MCP_LEASE_SECONDS * 1000;
  const session = engine.store.openSql?.({ isTransaction, leaseMs });
  if (!session) {
    throw new Error(
      "ctx.db() needs the PostgreSQL store. In a test, give testClient the MCP_STORE_URL of a database in `env`.",
    );
  }
  execution?.atEnd(() => session.end());
  execution?.atStop(() => session.abort());
  return session;
}

/** A task may wait for an hour, and no transaction should stay open for that long. */
export function noTransactionInTask(): never {
  throw new Error(
    'A long-running tool cannot use the transaction of ctx.db(). Give it the effect "write", or make its statements safe to repeat and use "idempotent".',
  );
}
