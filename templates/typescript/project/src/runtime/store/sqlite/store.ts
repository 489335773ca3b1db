import { closeSync, existsSync, mkdirSync, openSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join, resolve } from "node:path";
import Database from "libsql";
import {
  cannotOpen,
  checkFormat,
  fill,
  keepPurging,
  unavailable,
  PURGE_BATCH,
  STARTUP_MS,
  TIMEOUT_MS,
} from "../backend.js";
import { keyRange, type Entry, type Listed, type OpenStore } from "../store.js";
import type { RangeCheck, StoreOptions } from "../store.js";
import * as sql from "./statements.js";
import { transactions, type Transact } from "./transactions.js";

type Counted = { count: number };
type Names = Record<"format" | "records" | "expiry", string>;

/** SQLite reports a disk or a quota that is full as one of these. */
const FULL = /^SQLITE_(FULL|IOERR_WRITE)$/;

/** One file, which the processes of one machine can share. */
export const open: OpenStore = async (options) => {
  const path = pathOf(options);
  const name = `the SQLite file ${path}`;
  const table = (part: string): string => `"mcp_${options.namespace}_${part}"`;
  const names = { format: table("format"), records: table("records"), expiry: table("expiry") };

  let db: Database.Database;
  try {
    // It holds users' data, so only its owner may read it.
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    if (!existsSync(path)) closeSync(openSync(path, "a", 0o600));
    db = new Database(path);
  } catch (error) {
    throw cannotOpen(name, error);
  }
  const transact = transactions(db);
  await setUp(db, transact, names).catch((error: unknown) => {
    db.close();
    throw cannotOpen(name, error);
  });

  const prepare = (statement: string): Database.Statement => db.prepare(fill(statement, names));
  const get = prepare(sql.get);
  const list = prepare(sql.list);
  const countFitting = prepare(sql.countFitting);
  const countRange = prepare(sql.countRange);
  const put = prepare(sql.put);
  const remove = prepare(sql.remove);
  const purge = prepare(sql.purge);

  const run = <T>(mode: "read" | "write", work: () => T): Promise<T> =>
    transact(mode, TIMEOUT_MS, work).catch((error: { code?: string }) => {
      throw unavailable(name, error, FULL.test(error.code ?? ""));
    });
  // Not a statement's get(): once that has failed, libsql runs it again with its old arguments.
  const read = (scope: string, key: string): Entry | undefined =>
    get.all([scope, Date.now(), key])[0] as Entry | undefined;
  const rangeHolds = (scope: string, { from, to, count }: RangeCheck): boolean =>
    (countRange.all([scope, Date.now(), from, to, count + 1])[0] as Counted).count === count;
  const stopPurging = keepPurging(options.log, () =>
    run("write", () => purge.run([Date.now(), PURGE_BATCH]).changes === PURGE_BATCH),
  );

  return {
    get: (scope, key) => run("read", () => read(scope, key)),
    list: (scope, prefix, after, limit, maxBytes) =>
      run("read", () => {
        const range = [scope, Date.now(), ...keyRange(prefix, after)];
        const fitting = maxBytes && (countFitting.all([...range, limit, maxBytes])[0] as Counted);
        return list.all([...range, fitting ? fitting.count : limit]) as Listed[];
      }),
    commit: (scope, { version, checks, ranges = [], writes }) =>
      run(writes.length > 0 ? "write" : "read", () => {
        if (checks.some((check) => read(scope, check.key)?.version !== check.version)) return false;
        if (!ranges.every((range) => rangeHolds(scope, range))) return false;
        for (const { key, value, ttlMs } of writes) {
          const expiresAt = ttlMs === undefined ? null : Date.now() + ttlMs;
          if (value === undefined) remove.run([scope, key]);
          else put.run([scope, key, value, version, expiresAt]);
        }
        return true;
      }),
    async close() {
      stopPurging();
      await run("read", () => {}).catch(() => {}); // What is already queued goes first.
      if (db.open) db.close();
    },
  };
};

/** Creates the tables unless they are there. A file that has them opens without a write. */
async function setUp(db: Database.Database, transact: Transact, names: Names): Promise<void> {
  function isSetUp(): boolean {
    if (db.prepare(sql.hasFormat).all([names.format]).length === 0) return false;
    const [row] = db.prepare(fill(sql.readFormat, names)).all([]) as { version: number }[];
    if (row) checkFormat(row.version);
    return row !== undefined;
  }
  if (await transact("read", STARTUP_MS, isSetUp)) return;
  await transact("write", STARTUP_MS, () => {
    if (!isSetUp()) db.exec(fill(`${sql.createFormat}; ${sql.createRecords}`, names));
  });
}

function pathOf({ url, namespace, projectId, root }: StoreOptions): string {
  const given = url.replace(/^sqlite:(\/\/)?/i, "");
  if (given) return resolve(root, given);
  const file = projectId ? `${namespace}-${projectId}.sqlite` : `${namespace}.sqlite`;
  return join(dataFolder(), "mcp-servers", file);
}

function dataFolder(): string {
  const { LOCALAPPDATA, XDG_DATA_HOME } = process.env;
  if (process.platform === "win32") return LOCALAPPDATA || join(homedir(), "AppData", "Local");
  if (process.platform === "darwin") return join(homedir(), "Library", "Application Support");
  return XDG_DATA_HOME || join(homedir(), ".local", "share");
}
