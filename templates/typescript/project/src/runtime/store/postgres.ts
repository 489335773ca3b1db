import pg from "pg";
import { cannotOpen, checkFormat, hostOf, keepPurging, keyRange } from "./backend.js";
import { PURGE_BATCH, STARTUP_MS, TIMEOUT_MS, unavailable, within } from "./backend.js";
import { createSchema, namesFor, NOW } from "./postgres-schema.js";
import type { Count, Entry, Listed, OpenStore } from "./store.js";

const quote = pg.escapeLiteral;

export const open: OpenStore = async ({ url, namespace, log }) => {
  const name = `PostgreSQL at ${hostOf(url)}`;
  const names = namesFor(namespace);
  const pool = new pg.Pool({ connectionString: url, connectionTimeoutMillis: STARTUP_MS });
  // A broken connection leaves the pool by itself, and a query on it gets the error.
  pool.on("error", () => {}).on("connect", (client) => client.on("error", () => {}));

  /**
   * One transaction, sent as one message. The database runs it to its end with no further word from
   * us, so a replica that freezes or dies holds no lock. That rules out bound parameters, which
   * take several messages: every value in `sql` must go through `quote` or `Number`.
   */
  function send<Row>(ms: number, sql: string): Promise<Row[]> {
    return within(ms, async (late) => {
      const client = await pool.connect();
      let failed = false;
      try {
        if (late()) throw new Error("no connection came free in time");
        // At a stricter level, a commit would not see what was written while it waited for a lock.
        const text = `SET TRANSACTION ISOLATION LEVEL READ COMMITTED;
          SET LOCAL statement_timeout = ${ms}; ${sql}`;
        failed = true;
        const results = await within(ms, () => client.query(text));
        failed = false;
        return (results as unknown as { rows: Row[] }[]).at(-1)!.rows;
      } finally {
        client.release(failed);
      }
    });
  }

  const run = <Row>(sql: string): Promise<Row[]> =>
    send<Row>(TIMEOUT_MS, sql).catch((error: unknown) => {
      throw unavailable(name, error);
    });

  try {
    const [format] = await send<{ version: number }>(STARTUP_MS, createSchema(names));
    checkFormat(format?.version);
  } catch (error) {
    await pool.end();
    throw cannotOpen(name, error);
  }

  const stopPurging = keepPurging(log, async () => {
    const purge = (table: string): Promise<unknown[]> =>
      run(`DELETE FROM ${table} WHERE ctid = ANY (ARRAY (
        SELECT ctid FROM ${table} WHERE expires_at <= ${NOW}
        LIMIT ${PURGE_BATCH} FOR UPDATE SKIP LOCKED)) RETURNING 1`);
    const purged = [await purge(names.records), await purge(names.counts)];
    return purged.some((rows) => rows.length === PURGE_BATCH);
  });

  const live = (scope: string): string =>
    `FROM ${names.records} WHERE scope = ${quote(scope)} AND coalesce(expires_at > ${NOW}, true)`;

  return {
    async get(scope, key) {
      return (await run<Entry>(`SELECT value, version ${live(scope)} AND key = ${quote(key)}`))[0];
    },
    list(scope, prefix, after, limit) {
      const [from, to] = keyRange(prefix, after).map(quote);
      // Misjudging the range's size, the planner would sometimes read all of it and sort.
      return run<Listed>(`SET LOCAL enable_sort = off; SELECT key, value, version ${live(scope)}
        AND key >= ${from} AND key < ${to} ORDER BY key LIMIT ${Number(limit)}`);
    },
    async commit(scope, { version, checks, writes }) {
      const args = [scope, version, JSON.stringify(checks), JSON.stringify(writes)].map(quote);
      return (await run<{ ok: boolean }>(`SELECT ${names.commit}(${args.join()}) AS ok`))[0]!.ok;
    },
    async count(scope, key, windowMs) {
      const [row] = await run<Count>(`
        INSERT INTO ${names.counts} AS c
        VALUES (${quote(scope)}, ${quote(key)}, 1, ${NOW} + ${Number(windowMs)})
        ON CONFLICT (scope, key) DO UPDATE SET
          hits = CASE WHEN c.expires_at > ${NOW} THEN c.hits + 1 ELSE 1 END,
          expires_at = CASE WHEN c.expires_at > ${NOW} THEN c.expires_at ELSE excluded.expires_at END
        RETURNING hits AS count, least(expires_at - ${NOW}, ${Number(windowMs)})::float8 AS "resetMs"`);
      return row!;
    },
    ping: async () => void (await run(`SELECT FROM ${names.format}`)),
    async close() {
      stopPurging();
      await within(TIMEOUT_MS, () => pool.end()).catch(() => {});
    },
  };
};
