import { setImmediate } from "node:timers/promises";
import { Clients } from "./clients.js";
import { Cluster, prepareMachines } from "./cluster.js";
import { Model } from "./model.js";
import { bundleRuntime } from "./runtime.js";
import { World } from "./world.js";

export const OPERATIONS_PER_RUN = 100;
const HOUR_MS = 3_600_000;

/** Gives `run(seed, trace?)`, for the engine with these edits to its source. */
export async function simulation(edits) {
  const machines = prepareMachines(await bundleRuntime(edits));
  return async function run(seed, trace) {
    await setImmediate(); // A run never gives way to the test runner's own messages.
    const world = new World(seed, trace);
    const model = new Model(world);
    const cluster = new Cluster(world, model, machines);
    const clients = new Clients(cluster);

    // Refusals are errors, and their stacks would take a third of the time.
    const { stackTraceLimit } = Error;
    if (!trace) Error.stackTraceLimit = 0;
    await world.run(story(cluster, clients)).finally(() => {
      Error.stackTraceLimit = stackTraceLimit;
    });

    const count = (matches) => model.operations.filter(matches).length;
    const figures = {
      operations: model.operations.length,
      requests: clients.requests,
      faults: cluster.faults,
      succeeded: count((op) => op.answer?.kind === "result"),
      unknown: count((op) => op.isWrite && !op.answer && op.runs > op.harmlessRuns),
      reran: count((op) => op.key && !op.isWrite && op.runs > 1),
    };
    return { violation: world.violation, figures };
  };
}

async function story(cluster, clients) {
  const { world, model } = cluster;
  async function keepOperating() {
    while (model.operations.length < OPERATIONS_PER_RUN) await clients.operate();
    cluster.calmDown();
  }
  // However bad the weather, it ends well within the time that a task waits for a deploy.
  world.after(5 * 60_000, () => cluster.calmDown());
  await Promise.all(Array.from({ length: world.pick([2, 6, 12]) }, keepOperating));

  await world.sleep(23 * HOUR_MS);
  const keyed = model.operations.filter((op) => op.key);
  for (const op of keyed) {
    if (!op.answer || world.chance(0.25)) await clients.repeat(op);
  }

  await world.sleep(25 * HOUR_MS);
  const paid = keyed.find((op) => op.tool === "pay" && op.answer);
  if (paid) await clients.reuseKey(paid);
}
