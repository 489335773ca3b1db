import { closeSync, existsSync, mkdirSync, openSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join, resolve } from "node:path";
import Database from "libsql";
import { cannotOpen, checkFormat, keepPurging, keyRange, unavailable } from "./backend.js";
import { PURGE_BATCH, STARTUP_MS, TIMEOUT_MS } from "./backend.js";
import { transactions } from "./sqlite-transactions.js";
import { FORMAT_VERSION, type Entry, type Listed, type OpenStore } from "./store.js";

/** One file, which the processes of one machine can share. */
export const open: OpenStore = async ({ url, namespace, projectId, root, log }) => {
  const given = url.replace(/^sqlite:(\/\/)?/i, "");
  const file = projectId ? `${namespace}-${projectId}.sqlite` : `${namespace}.sqlite`;
  const path = given ? resolve(root, given) : join(dataFolder(), "mcp-servers", file);
  const name = `the SQLite file ${path}`;
  const records = `"mcp_${namespace}_records"`;
  const format = `"mcp_${namespace}_format"`;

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
  await transact("write", STARTUP_MS, () => {
    db.exec(`CREATE TABLE IF NOT EXISTS ${format} (version INTEGER NOT NULL)`);
    const found = db.prepare(`SELECT version FROM ${format}`).get([]) as { version: number };
    if (found) return checkFormat(found.version);
    db.exec(`
      INSERT INTO ${format} VALUES (${FORMAT_VERSION});
      CREATE TABLE ${records} (
        scope TEXT NOT NULL, key TEXT NOT NULL, value TEXT NOT NULL, version TEXT NOT NULL,
        expires_at INTEGER, PRIMARY KEY (scope, key));
      CREATE INDEX "mcp_${namespace}_expiry" ON ${records} (expires_at) WHERE expires_at NOT NULL`);
  }).catch((error: unknown) => {
    db.close();
    throw cannotOpen(name, error);
  });

  const live = `FROM ${records} WHERE scope = ? AND (expires_at IS NULL OR expires_at > ?)`;
  const one = db.prepare(`SELECT value, version ${live} AND key = ?`);
  const range = db.prepare(
    `SELECT key, value, version ${live} AND key >= ? AND key < ? ORDER BY key LIMIT ?`,
  );
  const put = db.prepare(`INSERT OR REPLACE INTO ${records} VALUES (?, ?, ?, ?, ?)`);
  const remove = db.prepare(`DELETE FROM ${records} WHERE scope = ? AND key = ?`);
  const purge = db.prepare(`DELETE FROM ${records} WHERE rowid IN
    (SELECT rowid FROM ${records} WHERE expires_at <= ? LIMIT ${PURGE_BATCH})`);

  const run = <T>(mode: "read" | "write", work: () => T): Promise<T> =>
    transact(mode, TIMEOUT_MS, work).catch((error: unknown) => {
      throw unavailable(name, error);
    });
  // Not get(): once that has failed, libsql runs it again with its old arguments.
  const read = (scope: string, key: string): Entry | undefined =>
    one.all([scope, Date.now(), key])[0] as Entry | undefined;
  const stopPurging = keepPurging(log, () =>
    run("write", () => purge.run([Date.now()]).changes === PURGE_BATCH),
  );

  return {
    get: (scope, key) => run("read", () => read(scope, key)),
    list: (scope, prefix, after, limit) =>
      run("read", () => {
        return range.all([scope, Date.now(), ...keyRange(prefix, after), limit]) as Listed[];
      }),
    commit: (scope, { version, checks, writes }) =>
      run("write", () => {
        if (checks.some((check) => read(scope, check.key)?.version !== check.version)) return false;
        for (const { key, value, ttlMs } of writes) {
          const expiresAt = ttlMs === undefined ? null : Date.now() + ttlMs;
          if (value === undefined) remove.run([scope, key]);
          else put.run([scope, key, value, version, expiresAt]);
        }
        return true;
      }),
    ping: () => run("read", () => {}),
    async close() {
      stopPurging();
      await run("read", () => {}).catch(() => {}); // What is already queued goes first.
      if (db.open) db.close();
    },
  };
};

function dataFolder(): string {
  const { LOCALAPPDATA, XDG_DATA_HOME } = process.env;
  if (process.platform === "win32") return LOCALAPPDATA || join(homedir(), "AppData", "Local");
  if (process.platform === "darwin") return join(homedir(), "Library", "Application Support");
  return XDG_DATA_HOME || join(homedir(), ".local", "share");
}
