// What every backend must do, against the real databases.
import { setTimeout as sleep } from "node:timers/promises";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { StoreUnavailable } from "../../templates/typescript/project/src/runtime/store/store.js";
import { lacks } from "../support/databases.js";
import { alice, bob, commit, keysOf, newNamespace, scopeOf, useDatabase } from "./support.js";

const HOUR = 3_600_000;
const PRINTABLE = Array.from({ length: 95 }, (_, index) => String.fromCharCode(32 + index));
const times = (count, work) => Promise.all(Array.from({ length: count }, (_, i) => work(i)));

// The store must not rely on the database's default isolation or its rules for backslashes.
const UNUSUAL = {
  postgres: [
    "--default_transaction_isolation=repeatable read",
    "--standard_conforming_strings=off",
  ],
};

for (const kind of ["memory", "sqlite", "redis", "postgres"]) {
  describe.skipIf(lacks(kind))(kind, () => {
    const database = useDatabase(kind, UNUSUAL[kind]);

    /** Separate connections to the same data, as replicas have. */
    async function replicas(count) {
      const namespace = newNamespace();
      if (kind === "memory") return Array(count).fill(await database.open());
      return times(count, () => database.open(namespace));
    }

    test("a failed check writes nothing", async () => {
      const store = await database.open();
      const version = await commit(store, [{ key: "a", value: "1" }]);
      const writes = [{ key: "b", value: "2" }, { key: "a" }];
      expect(await commit(store, writes, [{ key: "a" }])).toBe(false);
      expect(await commit(store, writes, [{ key: "a", version: "old" }])).toBe(false);
      expect(await commit(store, writes, [{ key: "c", version }])).toBe(false);
      expect(await store.list(alice, "", "", 9)).toEqual([{ key: "a", value: "1", version }]);
      const next = await commit(store, writes, [{ key: "a", version }, { key: "c" }]);
      expect(await store.list(alice, "", "", 9)).toEqual([{ key: "b", value: "2", version: next }]);
    });

    test.skipIf(kind === "memory")(
      "a list stops at the record that reaches its bytes",
      async () => {
        const store = await database.open();
        await commit(
          store,
          [..."abcde"].map((key) => ({ key, value: '"éééé"' })),
        );
        const within = async (bytes, after = "", limit = 9) =>
          (await store.list(alice, "", after, limit, bytes)).map(({ key }) => key).join("");
        expect([await within(1), await within(20), await within(21)]).toEqual(["a", "ab", "abc"]);
        expect([await within(20, "b"), await within(99, "", 2), await within(9, "e")]).toEqual([
          "cd",
          "ab",
          "",
        ]);
      },
    );

    test("a range check counts the live keys between its ends", async () => {
      const store = await database.open();
      const row = (key, ttlMs) => ({ key, value: "1", ttlMs });
      await commit(store, [row("a"), row("b/1"), row("b/2", 1), row("c")]);
      await expect.poll(() => keysOf(store, "b/")).toEqual(["b/1"]);
      const holds = async (from, to, count) =>
        Boolean(await commit(store, [], [], alice, [{ from, to, count }]));
      expect([
        await holds("b/", "b/\x7f", 1),
        await holds("a", "c", 2),
        await holds("d", "e", 0),
      ]).toEqual([true, true, true]);
      expect([
        await holds("b/", "b/\x7f", 0),
        await holds("b/", "b/\x7f", 2),
        await holds("a", "c ", 2),
      ]).toEqual([false, false, false]);
    });

    test("of many commits that each add a key to a range that they found empty, one wins", async () => {
      const stores = await replicas(4);
      for (let round = 0; round < 10; round++) {
        const empty = [{ from: `${round}/`, to: `${round}/~`, count: 0 }];
        await times(12, (n) =>
          commit(stores[n % 4], [{ key: `${round}/${n}`, value: "1" }], [], alice, empty),
        );
        expect(await keysOf(stores[0], `${round}/`)).toHaveLength(1);
      }
    });

    test("any JSON value comes back as it went in", async () => {
      const store = await database.open();
      const values = [
        "",
        "\0",
        "\ud800",
        "😀 é \u2028",
        `'); DROP TABLE x; --\\'$1$commit$`,
        "\r\n",
        null,
        false,
        0,
        1e308,
        [],
        { b: 1, a: { "": [] } },
        "é".repeat(1_000_000),
      ].map((value) => JSON.stringify(value));
      for (const value of [...values, "1.10", "12345678901234567890123", '{"a":\n1, "a":2}']) {
        const version = await commit(store, [{ key: "k", value }]);
        expect(await store.get(alice, "k")).toEqual({ value, version });
        expect(await store.list(alice, "k", "", 1)).toEqual([{ key: "k", value, version }]);
      }
    });

    test("keys hold any printable character and are listed in byte order", async () => {
      const store = await database.open();
      const keys = PRINTABLE.flatMap((char) => [char, `${char} `, `${char}~`]);
      keys.push(PRINTABLE.join("").repeat(11).slice(0, 1024), "007", "7.0", "1e3");
      await commit(
        store,
        keys.map((key) => ({ key, value: JSON.stringify(key) })),
      );
      keys.sort();
      expect(await keysOf(store)).toEqual(keys);
      for (const key of keys.filter((key) => key.length !== 2)) {
        expect((await store.get(alice, key)).value).toBe(JSON.stringify(key));
        expect(await keysOf(store, key)).toEqual(keys.filter((other) => other.startsWith(key)));
      }
    });

    test("pages cover every key once, also past a long stretch of expired ones", async () => {
      const store = await database.open();
      const keys = Array.from({ length: 3000 }, (_, index) => `k${`${index}`.padStart(4, "0")}`);
      const expires = (key) => key >= "k0300" && key < "k2500";
      const shuffled = keys.map((_, index) => keys[(index * 1543) % keys.length]);
      await commit(
        store,
        shuffled.map((key) => ({ key, value: "0", ttlMs: expires(key) ? 1 : undefined })),
      );
      await sleep(20);
      const seen = [];
      for (let page; (page = await keysOf(store, "k", seen.at(-1), 70)).length > 0;) {
        expect(page.length).toBe(Math.min(70, 800 - seen.length));
        seen.push(...page);
      }
      expect(seen).toEqual(keys.filter((key) => !expires(key)));
    });

    test("an expired key is absent to get, list and checks", async () => {
      const store = await database.open();
      const version = await commit(store, [
        { key: "brief", value: "1", ttlMs: 30.5 },
        { key: "lasting", value: "2", ttlMs: 1000 * HOUR },
        { key: "renewed", value: "3", ttlMs: 30 },
      ]);
      await commit(store, [{ key: "renewed", value: "3" }]);
      await sleep(60);
      expect(await store.get(alice, "brief")).toBeUndefined();
      expect(await keysOf(store)).toEqual(["lasting", "renewed"]);
      expect(await commit(store, [], [{ key: "brief", version }])).toBe(false);
      expect(await commit(store, [{ key: "brief", value: "4" }], [{ key: "brief" }])).toBeTruthy();
      expect((await store.get(alice, "brief")).value).toBe("4");
    });

    test("one of many claims on an absent key wins", async () => {
      const stores = await replicas(3);
      for (let round = 0; round < 20; round++) {
        const key = `claim${round}`;
        const won = await times(9, (i) => commit(stores[i % 3], [{ key, value: "1" }], [{ key }]));
        expect(won.filter(Boolean)).toEqual([(await stores[0].get(alice, key)).version]);
      }
    });

    test("of two commits that each check the key the other writes, one wins", async () => {
      const [left, right] = await replicas(2);
      for (let round = 0; round < 60; round++) {
        const [a, b] = [`a${round}`, `b${round}`];
        const both = [a, b].map((key) => ({ key, value: "0" }));
        const version = round % 2 ? await commit(left, both) : undefined;
        const won = await Promise.all([
          commit(left, [{ key: a, value: "1" }], [{ key: b, version }]),
          commit(right, [{ key: b, value: "1" }], [{ key: a, version }]),
        ]);
        expect(won.filter(Boolean)).toHaveLength(1);
      }
    });

    test("commits that write the same keys in opposite orders all land whole", async () => {
      const stores = await replicas(2);
      const writes = PRINTABLE.slice(0, 20).map((key) => ({ key, value: "0" }));
      await times(12, async (i) => {
        await commit(stores[i % 2], i % 2 ? writes : writes.toReversed());
        const rows = await stores[0].list(alice, "", "", 99);
        expect(new Set(rows.map((row) => row.version)).size).toBe(1);
      });
    });

    test("behaves like a plain map", async () => {
      const store = await database.open();
      const text = (minLength) =>
        fc.string({ unit: fc.constantFrom("a", "B", " ", "~", "%"), minLength, maxLength: 2 });
      const write = fc.record({
        key: text(1),
        value: fc.option(fc.json({ maxDepth: 1, stringUnit: "binary" }), { nil: undefined }),
        ttlMs: fc.constantFrom(undefined, undefined, HOUR, 1),
      });
      const expecting = fc.constantFrom("current", "current", "current", "absent", "stale");
      const step = fc.record({
        user: fc.nat(1),
        checks: fc.array(fc.record({ key: text(1), expecting }), { maxLength: 3 }),
        writes: fc.uniqueArray(write, { selector: ({ key }) => key, maxLength: 4 }),
        query: fc.tuple(text(0), text(0), fc.integer({ min: 1, max: 6 })),
        key: text(1),
      });
      let run = 0;
      const agrees = fc.asyncProperty(fc.array(step, { minLength: 12 }), async (steps) => {
        const users = [0, 1].map(() => ({ scope: scopeOf(`${run++}`), map: new Map(), last: "-" }));
        for (const { user, checks, writes, query, key } of steps) {
          const { scope, map, last } = users[user];
          const wanted = checks.map(({ key, expecting }) => ({
            key,
            version: { current: map.get(key)?.version, stale: last }[expecting],
          }));
          const passes = wanted.every(({ key, version }) => map.get(key)?.version === version);
          const version = await commit(store, writes, wanted, scope);
          expect(Boolean(version)).toBe(passes);
          if (version) users[user].last = version;
          for (const { key, value, ttlMs } of passes ? writes : []) {
            if (value === undefined || ttlMs === 1) map.delete(key);
            else map.set(key, { value, version });
          }
          if (writes.some(({ ttlMs }) => ttlMs === 1)) await sleep(4);

          const [prefix, after, limit] = query;
          const listed = (keys) => keys.sort().map((key) => ({ key, ...map.get(key) }));
          const matching = [...map.keys()].filter((key) => key.startsWith(prefix) && key > after);
          expect(await store.list(scope, ...query)).toEqual(listed(matching).slice(0, limit));
          expect(await store.list(scope, "", "", 99)).toEqual(listed([...map.keys()]));
          expect(await store.get(scope, key)).toEqual(map.get(key));
        }
      });
      await fc.assert(agrees, { seed: 20_260_728, numRuns: 20 });
    });

    test.skipIf(kind === "memory")("two servers in one database do not meet", async () => {
      const long = "n".repeat(200);
      const stores = await Promise.all(
        ["a", "a-records", `${long}1`, `${long}2`].map(database.open),
      );
      for (const [index, store] of stores.entries()) {
        expect(await commit(store, [{ key: "k", value: `${index}` }], [{ key: "k" }])).toBeTruthy();
      }
      const values = await Promise.all(stores.map((store) => store.get(alice, "k")));
      expect(values.map(({ value }) => value)).toEqual(["0", "1", "2", "3"]);
    });

    test.skipIf(kind === "memory")(
      "replicas can start together, and data outlives them",
      async () => {
        const namespace = newNamespace();
        const stores = await times(8, () => database.open(namespace));
        await times(8, (i) => commit(stores[i], [{ key: `${i}`, value: "0" }]));
        await times(8, (i) => stores[i].close());
        await expect(stores[0].get(alice, "0")).rejects.toThrow(StoreUnavailable);
        expect(await keysOf(await database.open(namespace))).toEqual([..."01234567"]);
      },
    );

    test.runIf(kind === "redis" || kind === "postgres")("replicas share counters", async () => {
      const stores = await replicas(2);
      const hits = await times(20, (i) => stores[i % 2].count(alice, "tool", HOUR));
      expect(hits.map(({ count }) => count).sort((a, b) => a - b)).toEqual(
        await times(20, (i) => i + 1),
      );
      expect(hits.every(({ resetMs }) => resetMs > HOUR / 2 && resetMs <= HOUR)).toBe(true);
      expect((await stores[0].count(bob, "tool", HOUR)).count).toBe(1);
      expect((await stores[0].count(alice, "records", 20)).count).toBe(1);
      await sleep(50);
      expect((await stores[1].count(alice, "records", HOUR)).count).toBe(1);
      expect(await keysOf(stores[0])).toEqual([]);
    });
  });
}
