// A short run by default. `npm run test:faults` is the full one; FAULT_SEED changes the plan.
import pg from "pg";
import { describe, expect, test } from "vitest";
import { lacks } from "../support/databases.js";
import { buildServer } from "./cluster.js";
import { runHarness } from "./harness.js";

const full = import.meta.env.MODE === "full";
const seed = Number(process.env.FAULT_SEED ?? 1);
const calls = ["book", "pay"];
const tasks = ["book_task", "pay_task"];

const threeOf = (command) => [command, command, command];

const repeat = (times, faults, tools) =>
  Array(times)
    .fill(tools.flatMap((tool) => faults.map((fault) => [fault, tool])))
    .flat();

const runs = full
  ? {
      "10,000 calls": {
        count: 10_000,
        tools: calls,
        strikes: repeat(10, ["kill", "freeze", "cut", "restart", "kill"], calls),
      },
      "1,000 tasks": {
        count: 1000,
        tools: tasks,
        maxMs: 300,
        strikes: repeat(5, ["kill", "freeze", "kill", "restart", "kill"], tasks),
      },
    }
  : {
      "calls and tasks": {
        count: 180,
        tools: [...calls, ...tasks],
        strikes: [
          ["freeze", "book"],
          ["kill", "pay"],
          ["cut", "book"],
          ["restart", "pay"],
          ["kill", "book_task"],
          ["kill", "pay_task"],
        ],
      },
    };

for (const kind of ["sqlite", "redis", "postgres"]) {
  describe.skipIf(lacks(kind))(kind, { timeout: 3_600_000, concurrent: !full }, () => {
    test.for(Object.entries(runs))("%s keep every guarantee", async ([name, run], { expect }) => {
      const fleet = threeOf(await buildServer(kind));
      const { violations, ...figures } = await runHarness(kind, fleet, { ...run, seed });
      if (full)
        console.log(kind, name, JSON.stringify({ violations: violations.length, ...figures }));
      expect(violations.slice(0, 5)).toEqual([]);
      // The faults did bite, and still most operations got through.
      expect(figures.reran).toBeGreaterThan(0);
      expect(figures.unknown).toBeGreaterThan(0);
      expect(figures.succeeded).toBeGreaterThan(run.count / 2);
    });
  });
}

test.skipIf(lacks("postgres"))(
  "an author's own SQL commits every row once",
  { timeout: 3_600_000 },
  async () => {
    async function prepare({ url }) {
      const client = new pg.Client(url);
      await client.connect();
      await client.query(`CREATE TABLE entries (owner text, id text, receipt text);
      CREATE TABLE totals (owner text, account text, total int, PRIMARY KEY (owner, account))`);
      await client.end();
    }
    const tools = ["book_sql"];
    const count = full ? 10_000 : 80;
    const strikes = repeat(full ? 25 : 1, ["kill", "freeze", "cut", "restart"], tools);
    const run = { count, tools, strikes, seed, prepare, ledger: "sql_ledger" };
    const fleet = threeOf(await buildServer("postgres"));
    const { violations, ...figures } = await runHarness("postgres", fleet, run);
    if (full) console.log("own SQL", JSON.stringify({ violations: violations.length, ...figures }));
    expect(violations.slice(0, 5)).toEqual([]);
    expect(figures).toMatchObject({ succeeded: count, unknown: 0 });
    expect(figures.reran).toBeGreaterThan(0);
  },
);

describe("the harness goes red", { timeout: 300_000 }, () => {
  test("when an attempt does not check that it still holds the lease", async () => {
    const command = await buildServer(
      "sqlite",
      ["engine/tools/attempt.ts", "tx.commit([claim.fence],", "tx.commit([],"],
      ["engine/tools/claim.ts", "if (!held &&", "if (false &&"],
    );
    // On SQLite a replica frozen inside a commit holds up the others, so one strike may not do.
    const run = { count: 3, tools: ["book"], strikes: repeat(3, ["freeze"], ["book"]), seed };
    const { violations } = await runHarness("sqlite", threeOf(command), run);
    expect(violations.join()).toContain("it did not commit exactly once");
  });

  test("when a retry does not check whether the first call's lease is alive", async () => {
    const sabotage = [
      "engine/tools/keys.ts",
      "if (await request.scope.get(`lease:${name}`))",
      "if (false)",
    ];
    const run = { count: 30, tools: ["pay"], strikes: [], maxMs: 300, leaseMs: 60_000, seed };
    const { violations } = await runHarness(
      "sqlite",
      threeOf(await buildServer("sqlite", sabotage)),
      run,
    );
    expect(violations.join()).toContain("it failed with no fault");
  });
});
