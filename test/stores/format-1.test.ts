// format-1/ holds dumps of stores that were written in format 1, with their lifetimes stretched.
// They are never made again: every later version must open them whole.
import { readFileSync } from "node:fs";
import Sqlite from "libsql";
import { describe, expect, test } from "vitest";
import { defineHandle, KEY, replica, textOf, tool, z } from "../runtime/support.js";
import { lacks } from "../support/databases.js";
import { query, useDatabase } from "./support.js";

const dump = (name) => readFileSync(new URL(`format-1/${name}`, import.meta.url), "utf8");
const restore = {
  sqlite: (url) => new Sqlite(url.slice("sqlite:".length)).exec(dump("sqlite.sql")),
  postgres: (url) => query("postgres", url, dump("postgres.sql")),
  async redis(url) {
    for (const command of JSON.parse(dump("redis.json"))) await query("redis", url, command);
  },
};

const note = defineHandle({ name: "note", schema: z.string(), idleSeconds: 60, createdBy: "save" });
const input = z.object({ id: z.string() });
const runsAgain = () => Promise.reject(new Error("It ran again."));
const look = async ({ id }, ctx) => [await note.get(ctx, id), await ctx.store.list()];
const tools = [
  tool("rerunnable", runsAgain, { name: "save", output: input }),
  tool("write", runsAgain, { name: "crash" }),
  tool("write", runsAgain, { name: "report", longRunning: true }),
  tool("read", look, { name: "look", input }),
];

for (const kind of ["sqlite", "redis", "postgres"]) {
  describe.skipIf(lacks(kind))(kind, () => {
    const database = useDatabase(kind);

    test("a store of format 1 keeps its records, handles, keys and tasks", async () => {
      await restore[kind](database.url);
      const { call } = await replica({ tools, store: await database.open("test") });

      const saved = await call({ b: [1], a: "é", ...KEY }, { name: "save" });
      expect(
        JSON.parse(textOf(await call({ id: saved.structuredContent.id }, { name: "look" }))),
      ).toEqual(["kept", { entries: [{ key: "é 1", value: { n: 1 } }] }]);
      expect(textOf(await call(KEY, { name: "crash" }))).toContain("left no result");
      expect((await call(KEY, { name: "report" })).structuredContent).toMatchObject({
        status: "completed",
        result: "reported",
      });
    });
  });
}
