import { createHash, randomUUID } from "node:crypto";
import { tmpdir } from "node:os";
import { createClient } from "@redis/client";
import Sqlite from "libsql";
import pg from "pg";
import { afterAll, beforeAll, onTestFinished } from "vitest";
import { memoryStore } from "../../templates/typescript/project/src/runtime/store/memory.js";
import { open as postgres } from "../../templates/typescript/project/src/runtime/store/postgres/store.js";
import { open as redis } from "../../templates/typescript/project/src/runtime/store/redis/store.js";
import { open as sqlite } from "../../templates/typescript/project/src/runtime/store/sqlite/store.js";
import { startDatabase } from "../support/databases.js";

const backends = { memory: async () => memoryStore(), sqlite, redis, postgres };

export const scopeOf = (user) => createHash("sha256").update(user).digest("base64url");
export const alice = scopeOf("alice");
export const bob = scopeOf("bob");
export const newNamespace = () => `test-${randomUUID().slice(0, 8)}`;

/** Opens a store until the end of the test. `store.logged` holds all that it logs. */
export async function openStore(kind, url, namespace = newNamespace(), root = tmpdir(), more = {}) {
  const logged = [];
  const record = (...args) => logged.push(JSON.stringify(args));
  const log = { debug: record, info: record, warn: record, error: record };
  const store = await backends[kind]({ url, namespace, root, log, ...more });
  onTestFinished(() => store.close());
  return Object.assign(store, { logged });
}

/** One database for the tests of the enclosing `describe`. */
export function useDatabase(kind, settings) {
  const database = {
    open: (namespace, more) => openStore(kind, database.url, namespace, undefined, more),
  };
  beforeAll(async () => void Object.assign(database, await startDatabase(kind, settings)));
  afterAll(() => database.stop?.());
  return database;
}

/** Commits, and gives the new version, or false. */
export async function commit(store, writes, checks = [], scope = alice, ranges = []) {
  const version = randomUUID();
  return (await store.commit(scope, { version, checks, ranges, writes })) && version;
}

export const keysOf = async (store, prefix = "", after = "", limit = 10_000) =>
  (await store.list(alice, prefix, after, limit)).map((row) => row.key);

/** Asks the database itself, around the store. */
export async function query(kind, url, command) {
  if (kind === "sqlite") {
    const db = new Sqlite(url.slice("sqlite:".length), { timeout: 20_000 });
    const rows = db.prepare(command).all([]);
    db.close();
    return rows;
  }
  if (kind === "redis") {
    const client = await createClient({ url }).connect();
    return client.sendCommand(command).finally(() => client.destroy());
  }
  const client = new pg.Client(url);
  await client.connect();
  return (await client.query(command).finally(() => client.end())).rows;
}
