import { hash } from "node:crypto";
import pg from "pg";
import {
  cannotOpen,
  checkFormat,
  fill,
  hostOf,
  keepPurging,
  unavailable,
  PURGE_BATCH,
  STARTUP_MS,
  TIMEOUT_MS,
} from "../backend.js";
import { keyRange, type Commit, type Count, type Entry } from "../store.js";
import type { Listed, OpenStore } from "../store.js";
import { within } from "../time.js";
import { CHECK_FAILED, OwnSql, type Database } from "./own-sql.js";
import { Pool } from "./pool.js";
import * as sql from "./statements.js";

const DISK_FULL = "53100";
/** Plain SQL has no RAISE, so this fails by casting CHECK_FAILED to a number. */
const FAIL_UNLESS_WRITTEN = `SELECT (CASE count(*) WHEN 1 THEN '1' ELSE '${CHECK_FAILED}' END)::int
  FROM {{records}} WHERE scope = {{scope}} AND key = {{key}} AND version = {{version}}`;

type Names = Record<"format" | "records" | "counts" | "commit" | "now", string>;

function namesFor(namespace: string): Names {
  // PostgreSQL cuts a name off at 63 bytes, which could give two servers the same tables.
  const suffix = hash("sha256", namespace).slice(0, 12);
  const stem = namespace.length <= 40 ? namespace : `${namespace.slice(0, 27)}_${suffix}`;
  const name = (part: string): string => `"mcp_${stem}_${part}"`;
  return {
    format: name("format"),
    records: name("records"),
    counts: name("counts"),
    commit: name("commit"),
    now: sql.now,
  };
}

export const open: OpenStore = async ({ url, namespace, poolSize = 10, log }) => {
  const name = `PostgreSQL at ${hostOf(url)}`;
  const names = namesFor(namespace);
  const pool = new Pool(url, poolSize);

  /** A statement with its names, and with each of `values` as a quoted literal or a number. */
  function statement(text: string, values: Record<string, string | number> = {}): string {
    const filled: Record<string, string | number> = { ...names };
    for (const [place, value] of Object.entries(values)) {
      filled[place] = typeof value === "string" ? pg.escapeLiteral(value) : value;
    }
    return fill(text, filled);
  }

  /**
   * One transaction, sent as one message. The database runs it to its end with no further word from
   * us, so a replica that freezes or dies holds no lock. That rules out bound parameters, which
   * take several messages.
   */
  async function send<Row>(timeoutMs: number, text: string): Promise<Row[]> {
    const startedAt = performance.now();
    const client = await within(timeoutMs, pool.connect(startedAt + timeoutMs));
    let failed = true;
    try {
      const query = client.query(`${fill(sql.begin, { timeoutMs })}; ${text}`);
      const results = await within(timeoutMs, query, Math.floor(performance.now() - startedAt));
      failed = false;
      return (results as unknown as { rows: Row[] }[]).at(-1)!.rows;
    } finally {
      client.release(failed);
    }
  }

  const asOutage: Database["unavailable"] = (error) =>
    unavailable(name, error, (error as pg.DatabaseError).code === DISK_FULL);
  const run = <Row>(text: string): Promise<Row[]> =>
    send<Row>(TIMEOUT_MS, text).catch((error: unknown) => Promise.reject(asOutage(error)));

  let beforeCommit = "";
  try {
    const [found] = await send<{ version: number; sync: string }>(STARTUP_MS, statement(sql.setUp));
    checkFormat(found?.version);
    if (found?.sync === "off") beforeCommit = `${sql.flushCommit};`;
  } catch (error) {
    await pool.end();
    throw cannotOpen(name, error);
  }

  function commitStatement(
    scope: string,
    { version, checks, ranges = [], writes }: Commit,
  ): string {
    const text = statement(ranges.length > 0 ? sql.commitWithRanges : sql.commit, {
      scope,
      version,
      checks: JSON.stringify(checks),
      ranges: JSON.stringify(ranges),
      writes: JSON.stringify(writes),
    });
    return beforeCommit + text;
  }

  const commit = async (scope: string, given: Commit): Promise<boolean> =>
    (await run<{ ok: boolean }>(commitStatement(scope, given)))[0]!.ok;

  const database: Database = {
    pool: new Pool(url, poolSize),
    commit,
    commitOrFail(scope, given) {
      const { key } = given.writes.find(({ value }) => value !== undefined)!;
      const landed = statement(FAIL_UNLESS_WRITTEN, { scope, key, version: given.version });
      return `${commitStatement(scope, given)}; ${landed}`;
    },
    unavailable: asOutage,
  };

  const stopPurging = keepPurging(log, async () => {
    const purge = (table: string): Promise<unknown[]> =>
      run(fill(sql.purge, { ...names, table, limit: PURGE_BATCH }));
    const purged = [await purge(names.records), await purge(names.counts)];
    return purged.some((rows) => rows.length === PURGE_BATCH);
  });

  return {
    get: async (scope, key) => (await run<Entry>(statement(sql.get, { scope, key })))[0],
    list(scope, prefix, after, limit, maxBytes = 0) {
      const [from, to] = keyRange(prefix, after);
      return run<Listed>(
        statement(maxBytes ? sql.listFitting : sql.list, { scope, from, to, limit, maxBytes }),
      );
    },
    commit,
    openSql: (options) => new OwnSql(database, options),
    count: async (scope, key, windowMs) =>
      (await run<Count>(statement(sql.count, { scope, key, windowMs })))[0]!,
    async close() {
      stopPurging();
      await within(TIMEOUT_MS, Promise.all([pool.end(), database.pool.end()])).catch(() => {});
    },
  };
};
