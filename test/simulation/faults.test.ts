// The simulation must notice when a fix is taken out of the engine, and do so again from the seed.
import { expect, test } from "vitest";
import { simulation } from "./simulate.js";

const MAX_SEEDS = 1000;

// For each: the violation, the edit, and for a rare one a seed that showed it. The search starts
// there to save time, and goes on if a change to the engine has moved the fault to another seed.
const FAULTS = {
  "a rerunnable tool's list is not validated": [
    /no serial order|never true|but committed/,
    ["store/transaction.ts", "ranges: this.#ranges", "ranges: []"],
  ],
  "a rerunnable tool's reads are not validated before an error": [
    /an error that was never true/,
    ["store/transaction.ts", "return oneRead ||", "return true ||"],
  ],
  "they are not validated once the call has been told to stop": [
    /an error that was never true/,
    [
      "engine/tools/attempt.ts",
      "(await tx.abandon())",
      "execution.stopped || (await tx.abandon())",
    ],
    80,
  ],
  "a recovering task fails on a passing error in an async check": [
    /ended for good with no cause.*tool has changed/,
    ["engine/tasks/lifecycle.ts", "if (!(await hasStalled(", "if (!fits && !(await hasStalled("],
    37,
  ],
  "a recovering task fails on a replica that lacks its tool": [
    /ended for good with no cause.*tool has changed/,
    ["engine/tasks/lifecycle.ts", "if (!(await hasStalled(", "if (fits && !(await hasStalled("],
    37,
  ],
  "MCP_MAX_CALLS forgets bodies that outlive their deadline": [
    /above MCP_MAX_CALLS/,
    ["engine/execution.ts", "if (!this.#running) this.onGone", "this.onGone"],
    100,
  ],
  "a write that changed the store runs again after a ToolError": [
    /may run again|ran twice/,
    ["engine/tools/attempt.ts", "records.changes > 0", "false"],
  ],
  "a write's result that is too large hides that it happened": [
    /unknown outcome with no fault|ended for good/,
    ["engine/tools/results.ts", 'if (effect === "read" ||', "if (true ||"],
  ],
  "local servers with other settings share their keys": [
    /key_reused|forwarded another call/,
    ["engine/tools/key-record.ts", "if (!configuration) return", "return"],
  ],
  "a retry that adds a field is told to use a new key when a check throws": [
    /not told to drop/,
    ["engine/tools/key-record.ts", "if (call.invalid && ", "if (false && "],
  ],
  "an attempt that was taken over can commit": [
    /committed twice|committed after/,
    ["engine/tools/attempt.ts", "tx.commit([claim.fence],", "tx.commit([],"],
    37,
  ],
  "an abandoned write is taken over": [
    /ran twice/,
    ["engine/tools/keys.ts", 'if (effect === "write") {', "if (false) {"],
  ],
  "a result is dropped when the store is down": [
    /lost its late result/,
    ["engine/in-flight.ts", "if (error instanceof StoreUnavailable)", "if (false)"],
    12,
  ],
};

test.for(Object.entries(FAULTS))("it finds that %s", async ([, fault], { annotate }) => {
  const [symptom, edit, firstSeed = 1] = fault;
  const run = await simulation([edit]);
  let seed = firstSeed;
  let found = await run(seed);
  while (!found.violation && seed < firstSeed + MAX_SEEDS) found = await run(++seed);
  expect(found.violation).toMatch(symptom);
  await annotate(`seed ${seed}: ${found.violation}`);
  expect(await run(seed)).toEqual(found);
});

test("a seed gives the same steps after other runs as in a fresh copy of the engine", async () => {
  const [first, second, other] = [[], [], []];
  const run = await simulation();
  await run(2, other);
  await run(3, first);
  await (
    await simulation()
  )(3, second);
  expect(second.join("\n")).toBe(first.join("\n"));
  expect(other).not.toEqual(first);
});
