// What lies in each database, seen around the store.
import { readFileSync } from "node:fs";
import { describe, expect, test, vi } from "vitest";
import { StartupError } from "../../templates/typescript/project/src/runtime/api/errors.js";
import { lacks } from "../support/databases.js";
import { alice, bob, commit, query, useDatabase } from "./support.js";

for (const kind of ["sqlite", "redis", "postgres"]) {
  describe.skipIf(lacks(kind))(kind, () => {
    const database = useDatabase(kind);
    const ask = (sql, command) => query(kind, database.url, kind === "redis" ? command : sql);

    test("a newer format is refused, untouched", async () => {
      const store = await database.open("newer");
      await store.close();
      await ask(`UPDATE mcp_newer_format SET version = 2`, ["SET", "mcp:newer:format", "2"]);
      // A later format may have no such table, and it must not be made again.
      if (kind !== "redis") await ask(`DROP TABLE mcp_newer_records`);
      const state = {
        sqlite: async () => readFileSync(database.url.slice("sqlite:".length)).toString("hex"),
        redis: async () => /rdb_changes_since_last_save:\d+/.exec(await ask("", ["INFO"]))[0],
        postgres: () => ask(`SELECT *, to_regclass('mcp_newer_records') FROM mcp_newer_format`),
      }[kind];
      const before = await state();
      const opening = database.open("newer");
      await expect(opening).rejects.toThrow(StartupError);
      await expect(opening).rejects.toThrow(/format 2, from a newer version/);
      expect(await state()).toEqual(before);
    });

    test("expired records are purged, also those of a user who never comes back", async () => {
      const writer = await database.open("purged");
      const brief = Array.from({ length: 1200 }, (_, i) => ({ key: `${i}`, value: "0", ttlMs: 1 }));
      await commit(writer, brief, [], bob);
      await commit(writer, [
        ...brief,
        { key: "forever", value: "0" },
        { key: "later", value: "0", ttlMs: 3_600_000 },
      ]);
      await writer.count?.(bob, "tool", 1);
      await writer.close();

      await database.open("purged");
      const redisKeys = ["expiry", "order", "records"].map(
        (part) => `mcp:purged:{${alice}}:${part}`,
      );
      const purged = async () => {
        const rows = await ask("SELECT key FROM mcp_purged_records", [
          "ZRANGE",
          redisKeys[1],
          "0",
          "-1",
        ]);
        expect(rows.map((row) => row.key ?? row).sort()).toEqual(["forever", "later"]);
        if (kind === "postgres") expect(await ask("SELECT FROM mcp_purged_counts")).toEqual([]);
        if (kind !== "redis") return;
        expect((await ask("", ["KEYS", "mcp:purged:{*"])).sort()).toEqual(redisKeys);
        expect(await ask("", ["HLEN", redisKeys[2]])).toBe(2);
      };
      await vi.waitFor(purged, { timeout: 25_000, interval: 200 });
    });
  });
}
