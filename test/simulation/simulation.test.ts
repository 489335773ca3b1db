// A short run by default. `npm run test:simulation` is the long one.
// SIMULATION_SEED=N runs that seed alone, and prints each of its steps.
import { expect, test } from "vitest";
import { OPERATIONS_PER_RUN, simulation } from "./simulate.js";

const operations = import.meta.env.MODE === "full" ? 1_000_000 : 5000;
const replayed = process.env.SIMULATION_SEED;

test.skipIf(replayed)(
  `${operations.toLocaleString("en")} operations keep every guarantee`,
  { timeout: 3_600_000 },
  async ({ annotate }) => {
    const run = await simulation();
    const totals = {};
    for (let seed = 1; seed <= operations / OPERATIONS_PER_RUN; seed++) {
      const { violation, figures } = await run(seed);
      expect(violation, `Replay it with SIMULATION_SEED=${seed}`).toBeUndefined();
      for (const name in figures) totals[name] = (totals[name] ?? 0) + figures[name];
    }
    await annotate(JSON.stringify(totals));
    // The faults did bite, and still most operations got through.
    expect(totals.operations).toBe(operations);
    expect(totals.unknown).toBeGreaterThan(0);
    expect(totals.reran).toBeGreaterThan(0);
    expect(totals.succeeded).toBeGreaterThan(operations / 2);
  },
);

test.runIf(replayed)(`seed ${replayed} keeps every guarantee`, async () => {
  const trace = [];
  const { violation } = await (await simulation())(Number(replayed), trace);
  console.log(trace.join("\n"));
  expect(violation).toBeUndefined();
});
