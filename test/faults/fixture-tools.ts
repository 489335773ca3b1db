// Copied to src/tools/ of a generated project. Every body reports to a provider outside the server.
import { setTimeout as sleep } from "node:timers/promises";
import { z } from "zod";
import { defineTool } from "../runtime/index.js";

async function tell(event) {
  const body = JSON.stringify({ ...event, pid: process.pid });
  return (await fetch(process.env.PROVIDER_URL, { method: "POST", body })).text();
}

const payment = {
  input: z.object({ id: z.string(), account: z.string(), ms: z.number() }),
  output: z.object({ receipt: z.string() }),
};

// These two ignore ctx.signal on purpose: the guarantees must not depend on a body's manners.
async function charge({ id, ms }, ctx) {
  const receipt = await tell({ id, key: ctx.idempotencyKey });
  await sleep(ms);
  return { receipt };
}

async function chargeAndRecord(input, ctx) {
  const { receipt } = await charge(input, ctx);
  await ctx.store.update(`entry/${input.id}`, (receipts = []) => [...receipts, receipt]);
  await ctx.store.update(`total/${input.account}`, (total = 0) => total + 1);
  return { receipt };
}

/** As `book`, in tables of its own. Faults strike while it holds a lock, and after its own COMMIT. */
async function chargeAndInsert(input, ctx) {
  const db = ctx.db();
  const count = `INSERT INTO totals VALUES ($1, $2, 1)
    ON CONFLICT (owner, account) DO UPDATE SET total = totals.total + 1`;
  await db.query("BEGIN");
  await db.query(count, [ctx.user, input.account]);
  await db.query("COMMIT");
  const { receipt } = await charge(input, ctx);
  await db.query("INSERT INTO entries VALUES ($1, $2, $3)", [ctx.user, input.id, receipt]);
  return { receipt };
}

async function readTables(_, ctx) {
  const { rows } = await ctx.db().query(
    `SELECT 'entry/' || id AS key, json_agg(receipt) AS value FROM entries WHERE owner = $1 GROUP BY id
    UNION ALL SELECT 'total/' || account, to_json(total) FROM totals WHERE owner = $1`,
    [ctx.user],
  );
  return { entries: rows };
}

const tool = (name, effect, run, more) =>
  defineTool({ name, description: "A fixture.", effect, run, ...more });
const task = { ...payment, longRunning: true };

export const pay = tool("pay", "write", charge, payment);
export const book = tool("book", "rerunnable", chargeAndRecord, payment);
export const bookSql = tool("book_sql", "rerunnable", chargeAndInsert, payment);
export const payTask = tool("pay_task", "write", charge, task);
export const bookTask = tool("book_task", "rerunnable", chargeAndRecord, task);

export const sqlLedger = tool("sql_ledger", "read", readTables, {
  output: z.object({ entries: z.array(z.any()) }),
  maxResultChars: 1_000_000,
});

export const ledger = tool("ledger", "read", ({ cursor }, ctx) => ctx.store.list({ cursor }), {
  input: z.object({ cursor: z.string().optional() }),
  output: z.object({ entries: z.array(z.any()), cursor: z.string().optional() }),
});

export const silent = tool("silent", "read", ({ ms }) => sleep(ms, "done"), {
  input: z.object({ ms: z.number() }),
});

/** Needs --expose-gc. */
export const heap = tool("heap", "read", async () => {
  for (let round = 0; round < 3; round++) await sleep(100, globalThis.gc());
  return process.memoryUsage();
});
