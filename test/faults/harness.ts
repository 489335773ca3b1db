// Drives replicas through faults, and then holds what clients were told against what the
// provider and the store say happened. The seed fixes the plan; the timing is the machine's.
import { setTimeout as sleep } from "node:timers/promises";
import fc from "fast-check";
import { inParallel, output } from "./client.js";
import { startCluster } from "./cluster.js";
import { faults } from "./faults.js";
import { Operation } from "./operation.js";
import { USERS } from "./replica.js";

/**
 * `commands` has a command line for each replica. `run.strikes` are pairs of a fault and the tool
 * whose body it hits, spread evenly over the run.
 */
export async function runHarness(kind, commands, run) {
  const { count, strikes, width = 16, leaseMs = 500 } = run;
  const env = { MCP_LEASE_SECONDS: `${leaseMs / 1000}` };
  const cluster = await startCluster(
    kind,
    commands.map((command) => ({ command, env })),
  );
  const { provider, replicas } = cluster;
  try {
    await run.prepare?.(cluster.database);
    const operations = plan(run, replicas.length).map((each) => new Operation(each, replicas));
    const byId = new Map(operations.map((operation) => [operation.id, operation]));
    const struck = {};
    let fault;
    provider.onCharge = ({ id, pid }) => {
      const operation = byId.get(id);
      const { strike, settled } = operation;
      const victim = replicas.find(({ child }) => child.pid === pid);
      if (!strike || !victim) return;
      operation.strike = undefined;
      struck[strike] = (struck[strike] ?? 0) + 1;
      fault = faults[strike]({ ...cluster, victim, settled, leaseMs });
    };

    // One fault in each round, so that a fast machine cannot outrun them.
    const size = Math.ceil(count / Math.max(1, strikes.length));
    for (let start = 0; start < count; start += size) {
      const round = operations.slice(start, start + size);
      await inParallel(round.length, width, (index) => {
        return (round[index].settled = round[index].settle(round[index].copies));
      });
      for (const operation of round) operation.strike = undefined;
      await fault;
    }
    await Promise.all(operations.flatMap(({ requests }) => requests));
    await sleep(500); // For what woken replicas still try to commit.
    const told = summarise(operations, provider);

    // What was acknowledged must not depend on any process that is still alive.
    if (strikes.length > 0) {
      await Promise.all(replicas.map((replica) => replica.stop()));
      await cluster.database.crash();
      await cluster.database.start();
      await Promise.all(replicas.map((replica) => replica.start()));
    }
    await inParallel(count, 16, (index) => operations[index].replay());

    const ledger = await readLedger(replicas[0], run.ledger);
    const violations = [
      ...operations.flatMap((operation) =>
        judge(operation, provider.chargesOf(operation.id), ledger, strikes.length > 0),
      ),
      ...checkTotals(operations, ledger),
      ...replicas.flatMap(({ problems }) => problems),
    ];
    return { violations, struck, ...told };
  } finally {
    await cluster.stop();
  }
}

function plan({ count, tools, strikes, seed, maxMs = 20 }, replicaCount) {
  const drop = fc.oneof(fc.constant(undefined), fc.constant(undefined), fc.nat(30));
  const operation = fc.record({
    user: fc.constantFrom(...USERS),
    tool: fc.constantFrom(...tools),
    era: fc.constantFrom("modern", "legacy"),
    account: fc.nat(9).map(String),
    ms: fc.nat(maxMs),
    first: fc.nat(replicaCount - 1),
    copies: fc.array(drop, { minLength: 1, maxLength: 5 }),
  });
  const plans = fc.sample(operation, { seed, numRuns: count, unbiased: true });
  const size = Math.ceil(count / strikes.length);
  strikes.forEach(([strike, tool], round) => {
    const target = plans[round * size + Math.floor(size / 3)];
    Object.assign(target, { strike, tool, ms: Math.max(target.ms, 20) });
  });
  return plans.map((each, index) => {
    return { ...each, id: `op${index}`, era: each.tool.endsWith("_task") ? "tasks" : each.era };
  });
}

function judge(operation, charges, ledger, faulty) {
  const { id, tool, user, isWrite, answers, taskIds, stuck } = operation;
  const receipts = [...new Set(answers.flatMap(({ receipt }) => receipt ?? []))];
  const committed = ledger.get(`${user}/entry/${id}`) ?? [];
  const broken = {
    "never ended": stuck,
    "a write ran twice": isWrite && charges.length > 1,
    "its answers disagree": receipts.length > 1 || taskIds.size > 1,
    "its receipt is not the provider's": receipts.some(
      (receipt) => !charges.some((charge) => charge.receipt === receipt),
    ),
    "its forwarded key changed": new Set(charges.map(({ key }) => key)).size > 1,
    "an acknowledged result was lost": receipts.length > 0 && !answers.at(-1).receipt,
    "it did not commit exactly once": !isWrite && committed.join() !== (receipts[0] ?? ""),
    "an unexpected answer": answers.some(({ unexpected }) => unexpected),
    "it failed with no fault": !faulty && answers.some(({ receipt }) => !receipt),
  };
  const evidence = JSON.stringify({ answers, charges, committed });
  return Object.keys(broken)
    .filter((rule) => broken[rule])
    .map((rule) => `${tool} ${id}: ${rule}. ${evidence}`);
}

/** Each account's total is written by many calls, so a lost or partial commit shows there. */
function checkTotals(operations, ledger) {
  const expected = new Map();
  for (const { user, id, account } of operations) {
    const key = `${user}/total/${account}`;
    expected.set(key, (expected.get(key) ?? 0) + (ledger.get(`${user}/entry/${id}`)?.length ?? 0));
  }
  return [...expected]
    .filter(([key, total]) => (ledger.get(key) ?? 0) !== total)
    .map(([key, total]) => `${key} is ${ledger.get(key)}, and its entries add up to ${total}`);
}

async function readLedger(replica, tool = "ledger") {
  const ledger = new Map();
  for (const user of USERS) {
    let page = {};
    do {
      page = await output(replica, tool, { cursor: page.cursor }, { user });
      for (const { key, value } of page.entries) ledger.set(`${user}/${key}`, value);
    } while (page.cursor);
  }
  return ledger;
}

function summarise(operations, provider) {
  const count = (matches) => operations.filter(matches).length;
  const succeeded = ({ answers }) => answers.some(({ receipt }) => receipt);
  return {
    requests: operations.reduce((sum, { requests }) => sum + requests.length, 0),
    succeeded: count(succeeded),
    unknown: count((each) => !succeeded(each) && each.answers.some(({ unknown }) => unknown)),
    failed: count(({ answers }) => answers.some(({ failed }) => failed)),
    reran: count(({ id }) => provider.chargesOf(id).length > 1),
  };
}
