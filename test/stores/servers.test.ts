// Redis and PostgreSQL as they are run: outages, wrong URLs, risky settings.
import { once } from "node:events";
import { createServer as createTlsServer } from "node:tls";
import { inspect } from "node:util";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { StartupError } from "../../templates/typescript/project/src/runtime/api/errors.js";
import {
  StoreFull,
  StoreUnavailable,
} from "../../templates/typescript/project/src/runtime/store/store.js";
import { freePort } from "../../src/system/port.js";
import { replica } from "../runtime/support.js";
import { lacks, PASSWORD } from "../support/databases.js";
import { startRelay } from "../support/relay.js";
import {
  alice,
  commit,
  keysOf,
  newNamespace,
  openStore,
  query,
  scopeOf,
  useDatabase,
} from "./support.js";

const eventually = (check) => vi.waitFor(check, { timeout: 40_000, interval: 50 });
const failure = (promise) =>
  promise.then(
    () => expect.unreachable(),
    (error) => error,
  );

async function relay(target) {
  const link = await startRelay(target);
  onTestFinished(link.stop);
  return link;
}

for (const kind of ["redis", "postgres"]) {
  describe.skipIf(lacks(kind))(kind, () => {
    const database = useDatabase(kind);

    test("fails while the database is down, and then recovers with all that it had", async () => {
      const store = await database.open();
      await commit(store, [{ key: "kept", value: "1" }]);
      await database.crash();
      const calls = [keysOf(store), commit(store, []), store.count(alice, "k", 9)];
      for (const error of await Promise.all(calls.map(failure))) {
        expect(error).toBeInstanceOf(StoreUnavailable);
        expect(inspect([error, store.logged], { depth: 9 })).not.toContain(PASSWORD);
      }
      await database.start();
      await eventually(() => keysOf(store));
      await commit(store, [{ key: "new", value: "2" }]);
      expect(await keysOf(store)).toEqual(["kept", "new"]);
    });

    test("gives up on a connection that has gone silent, and makes a new one", async () => {
      const link = await relay(database.url);
      const store = await openStore(kind, link.url);
      link.silence();
      await expect(store.get(alice, "k")).rejects.toThrow(/no answer within 1800 ms/);
      await eventually(() => keysOf(store));
    });

    test("a replica that stalls in the middle of a commit blocks no other", async () => {
      const namespace = newNamespace();
      const link = await relay(database.url);
      const stalled = await openStore(kind, link.url, namespace);
      const other = await database.open(namespace);
      await commit(stalled, []);
      // The purge uses this link too, and must not be what silences it.
      link.onSend = (chunk) => chunk.includes("stalls") && link.silence();
      const pending = failure(commit(stalled, [{ key: "k", value: '"stalls"' }]));
      await eventually(async () => expect(await keysOf(other)).toEqual(["k"]));
      expect(await commit(other, [{ key: "k", value: "2" }])).toBeTruthy();
      expect(await pending).toBeInstanceOf(StoreUnavailable);
    });

    test("a URL that does not work stops start-up, and its password is never shown", async () => {
      const { host } = new URL(database.url);
      const closed = `127.0.0.1:${await freePort()}`;
      const user = kind === "redis" ? "default" : "mcp";
      const causes = {
        [`${kind}://${user}:hunter2@${host}`]: /password/,
        [`${kind}://${user}:hun@hunter2@${host}`]: /password/,
        [`${kind}://${user}:hunter2@${closed}`]: /at 127.0.0.1:\d+ .*ECONNREFUSED/,
        [`${kind}://${closed}/0?password=hunter2`]: /ECONNREFUSED/,
        [`${kind}://${user}:hunter2@127.0.0.1:port`]: /Invalid URL/,
        [`${kind}://${user}:hunter2%@${host}`]: /password|%25/,
        [`${kind}://${user}:hunter2/x@${host}`]: /%2F/,
        [`${kind}://${user}:hunter2#x@${host}`]: /%23/,
        [`${kind}://${user}:hunter2?x@${host}`]: /%3F/,
      };
      for (const [url, cause] of Object.entries(causes)) {
        const error = await failure(openStore(kind, url));
        expect(error, url).toBeInstanceOf(StartupError);
        expect(error.message, url).toMatch(cause);
        expect(inspect(error, { depth: 9 })).not.toContain("hunter2");
      }
    });

    if (kind === "redis") {
      const configure = (name, value) => query(kind, database.url, ["CONFIG", "SET", name, value]);

      test.each([
        ["maxmemory-policy", "allkeys-lru", "noeviction"],
        ["appendfsync", "everysec", "always"],
        ["appendonly", "no", "yes"],
      ])("refuses to start with %s %s, unless loss is allowed", async (name, value, safe) => {
        await configure(name, value);
        onTestFinished(() => configure(name, safe));
        await expect(database.open()).rejects.toThrow(
          new RegExp(`${name} ${safe}.*MCP_STORE_ALLOW_LOSS`),
        );
        expect(await commit(await database.open(undefined, { allowLoss: true }), [])).toBeTruthy();
      });

      test("purges only the users who have something due", async () => {
        const namespace = newNamespace();
        const writer = await database.open(namespace);
        const writes = [{ key: "a", value: "1", ttlMs: 3_600_000 }];
        await Promise.all(
          Array.from({ length: 500 }, (_, user) => commit(writer, writes, [], scopeOf(`${user}`))),
        );
        await commit(writer, [{ key: "a", value: "1", ttlMs: 1 }]);
        await writer.close();
        await query(kind, database.url, ["CONFIG", "RESETSTAT"]);

        // A store that opens now has its first purge ahead of it, however long the writes took.
        await database.open(namespace);
        await eventually(async () => {
          const users = await query(kind, database.url, ["KEYS", `mcp:${namespace}:*:records`]);
          expect(users).toHaveLength(500);
          expect(users).not.toContain(`mcp:${namespace}:{${alice}}:records`);
        });
        const stats = await query(kind, database.url, ["INFO", "commandstats"]);
        expect(Number(/evalsha:calls=(\d+)/.exec(stats)[1])).toBeLessThan(20);
      });

      test("names the host to a TLS server", async () => {
        const names = [];
        const server = createTlsServer({
          SNICallback: (name, done) => (names.push(name), done(new Error())),
        });
        await once(server.listen(0, "localhost"), "listening");
        onTestFinished(() => void server.close());
        await failure(openStore(kind, `rediss://localhost:${server.address().port}`));
        expect(names).toEqual(["localhost"]);
      });

      test("a full Redis takes none of a commit, and still deletes", async () => {
        const store = await database.open();
        await commit(store, [{ key: "a", value: "1" }]);
        await configure("maxmemory", "1");
        onTestFinished(() => configure("maxmemory", "0"));
        const growing = commit(store, [{ key: "a" }, { key: "b", value: "2" }]);
        await expect(growing).rejects.toThrow(StoreFull);
        expect(await keysOf(store)).toEqual(["a"]);
        expect((await (await replica({ store })).fetch("/readyz")).status).toBe(503);
        await commit(store, [{ key: "a" }]);
        expect(await keysOf(store)).toEqual([]);
      });
    } else {
      const createDatabase = async (name, options) => {
        await query(kind, database.url, `CREATE DATABASE ${name} TEMPLATE template0 ${options}`);
        return database.url.replace(/^postgres:(.*)postgres$/, `postgresql:$1${name}`);
      };

      test("waits for a connection where the database allows only three", async () => {
        await query(
          kind,
          database.url,
          `CREATE ROLE few LOGIN PASSWORD '${PASSWORD}' CONNECTION LIMIT 3; GRANT ALL ON SCHEMA public TO few`,
        );
        const store = await openStore(kind, database.url.replace("//mcp:", "//few:"));
        await Promise.all(
          Array.from({ length: 40 }, (_, n) => commit(store, [{ key: `${n}`, value: "1" }])),
        );
        expect(await keysOf(store)).toHaveLength(40);
      });

      test("is not ready while it is read-only", async () => {
        const namespace = newNamespace();
        await database.open(namespace);
        const store = await openStore(
          kind,
          `${database.url}?options=-c%20default_transaction_read_only%3Don`,
          namespace,
        );
        expect(await keysOf(store)).toEqual([]);
        expect((await (await replica({ store })).fetch("/readyz")).status).toBe(503);
      });

      test("refuses a database that cannot hold all text", async () => {
        const url = await createDatabase("latin", "ENCODING LATIN1");
        await expect(openStore(kind, url)).rejects.toThrow(/LATIN1.*ENCODING UTF8/);
      });

      test("lists in byte order whatever the database's collation", async (context) => {
        const url = await createDatabase("english", "LOCALE_PROVIDER icu ICU_LOCALE en").catch(() =>
          context.skip("needs PostgreSQL 15 or later, built with ICU"),
        );
        const store = await openStore(kind, url);
        await commit(
          store,
          [..."a_B"].map((key) => ({ key, value: "0" })),
        );
        expect(await keysOf(store)).toEqual([..."B_a"]);
      });
    }
  });
}
