// Redis and PostgreSQL as they are run: outages, wrong URLs, risky settings.
import { inspect } from "node:util";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { StartupError } from "../../templates/typescript/project/src/runtime/errors.js";
import { StoreUnavailable } from "../../templates/typescript/project/src/runtime/store/store.js";
import { freePort } from "../../src/system/port.js";
import { lacks, PASSWORD } from "../support/databases.js";
import { startRelay } from "../support/relay.js";
import { alice, commit, keysOf, newNamespace, openStore, query, useDatabase } from "./support.js";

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
      const calls = [store.ping(), keysOf(store), commit(store, []), store.count(alice, "k", 9)];
      for (const error of await Promise.all(calls.map(failure))) {
        expect(error).toBeInstanceOf(StoreUnavailable);
        expect(inspect([error, store.logged], { depth: 9 })).not.toContain(PASSWORD);
      }
      await database.start();
      await eventually(() => store.ping());
      await commit(store, [{ key: "new", value: "2" }]);
      expect(await keysOf(store)).toEqual(["kept", "new"]);
    });

    test("gives up on a connection that has gone silent, and makes a new one", async () => {
      const link = await relay(database.url);
      const store = await openStore(kind, link.url);
      link.silence();
      await expect(store.get(alice, "k")).rejects.toThrow(/no answer within 1800 ms/);
      await eventually(() => store.ping());
    });

    test("a replica that stalls in the middle of a commit blocks no other", async () => {
      const namespace = newNamespace();
      const link = await relay(database.url);
      const stalled = await openStore(kind, link.url, namespace);
      const other = await database.open(namespace);
      await commit(stalled, []);
      link.onSend = link.silence;
      const pending = failure(commit(stalled, [{ key: "k", value: "1" }]));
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
        ["appendfsync", "always", "always", undefined],
        ["maxmemory-policy", "allkeys-lru", "noeviction", /may evict.*allkeys-lru/],
        ["appendfsync", "everysec", "always", /no persistence/],
        ["appendonly", "no", "yes", /no persistence/],
      ])("warns as it should with %s %s", async (name, value, usual, warning) => {
        await configure(name, value);
        onTestFinished(() => configure(name, usual));
        const { logged } = await database.open();
        expect(logged).toEqual(warning ? [expect.stringMatching(warning)] : []);
      });

      test("a full Redis takes none of a commit, and still deletes", async () => {
        const store = await database.open();
        await commit(store, [{ key: "a", value: "1" }]);
        await configure("maxmemory", "1");
        onTestFinished(() => configure("maxmemory", "0"));
        const growing = commit(store, [{ key: "a" }, { key: "b", value: "2" }]);
        await expect(growing).rejects.toThrow(StoreUnavailable);
        expect(await keysOf(store)).toEqual(["a"]);
        await commit(store, [{ key: "a" }]);
        expect(await keysOf(store)).toEqual([]);
      });
    } else {
      const createDatabase = async (name, options) => {
        await query(kind, database.url, `CREATE DATABASE ${name} TEMPLATE template0 ${options}`);
        return database.url.replace(/^postgres:(.*)postgres$/, `postgresql:$1${name}`);
      };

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
