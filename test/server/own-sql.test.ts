// ctx.db(), on a real PostgreSQL.
import { getEventListeners } from "node:events";
import { drizzle } from "drizzle-orm/node-postgres";
import { integer, pgTable } from "drizzle-orm/pg-core";
import pg from "pg";
import { afterAll, beforeAll, beforeEach, describe, expect, it, onTestFinished, vi } from "vitest";
import { open } from "../../templates/typescript/project/src/runtime/store/postgres/store.js";
import { Scope } from "../../templates/typescript/project/src/runtime/store/scope.js";
import { gate, KEY, replica, testClient, textOf, tool, ToolError, z } from "../runtime/support.js";
import { lacks, startDatabase } from "../support/databases.js";

const INSERT = "INSERT INTO things VALUES (1)";
const things = pgTable("things", { n: integer("n") });
const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

it("says that it needs PostgreSQL", async () => {
  const { call, logs } = await replica({ tools: [tool("read", (_, ctx) => ctx.db())] });
  await call();
  expect(logs.at(-1).error).toContain("needs the PostgreSQL store");
});

describe.skipIf(lacks("postgres"))("ctx.db()", () => {
  let database, admin;
  let count = 0;
  beforeAll(async () => {
    database = await startDatabase("postgres", ["-c", "deadlock_timeout=50ms"]);
    admin = new pg.Pool({ connectionString: database.url });
    await admin.query(`CREATE TABLE things (n int); CREATE ROLE tenant; GRANT ALL ON things TO tenant;
      CREATE TABLE late (n int UNIQUE DEFERRABLE INITIALLY DEFERRED)`);
  });
  beforeEach(() => admin.query("TRUNCATE things, late").then(() => void count++));
  afterAll(() => admin.end().then(() => database.stop()));

  const rows = async () =>
    (await admin.query("SELECT n FROM things ORDER BY n")).rows.map(({ n }) => n);
  async function serve(effect, run, { poolSize, more, ...options } = {}) {
    const log = { warn() {} };
    const store = await open({ url: database.url, namespace: `n${count}`, poolSize, log });
    onTestFinished(() => store.close());
    const body = async (input, ctx) => (await run(ctx.db(), ctx, input), "done");
    return replica({ store, tools: [tool(effect, body, more)], ...options });
  }
  const sleepers = "SELECT FROM pg_stat_activity WHERE wait_event = 'PgSleep'";
  const untilSleeping = (n) =>
    vi.waitFor(async () => expect((await admin.query(sleepers)).rowCount).toBe(n), 10_000);
  const inTurn =
    (...statements) =>
    async (db) => {
      for (const statement of statements) await db.query(statement);
    };

  it("commits with the result, and not again on a retry", async () => {
    const { call } = await serve("rerunnable", async (db) => {
      await db.query("INSERT INTO things VALUES ($1)", [7]);
      expect(await rows()).toEqual([]);
    });
    expect(textOf(await call(KEY))).toBe("done");
    expect((await call(KEY))._meta["idempotency/replay"]).toBeTruthy();
    expect(await rows()).toEqual([7]);
  });

  it.each([
    "COMMIT",
    "end",
    " commit work ; ",
    "/* a /* nested */ one */ COMMIT",
    "-- why\nCOMMIT",
    ";COMMIT",
    "COMMIT AND CHAIN",
    "SELECT 1; COMMIT",
    "SELECT '--'; COMMIT",
    "BEGIN; SELECT 1; COMMIT",
    `ROLLBACK; ${INSERT}`,
    "PREPARE TRANSACTION 'x'",
    "DO $$ BEGIN COMMIT; END $$",
    "ROLLBACK",
    "ABORT",
  ])("lets nothing get ahead of the record: %j", async (statement) => {
    const { call } = await serve("rerunnable", async (db) => {
      for (const text of [INSERT, statement, INSERT]) await db.query(text).catch(() => {});
      throw new ToolError("No.");
    });
    expect(textOf(await call(KEY))).toBe("No.");
    expect(await rows()).toEqual([]);
  });

  it("takes several statements in one text, and CASE … END", async () => {
    const texts = [`${INSERT}; ${INSERT}`, "UPDATE things SET n = CASE n WHEN 1 THEN 2 END"];
    await (await serve("rerunnable", inTurn(...texts))).call(KEY);
    expect(await rows()).toEqual([2, 2]);
  });

  it("works with Drizzle's transactions, nested and rolled back", async () => {
    const { call } = await serve("rerunnable", async (client) => {
      const db = drizzle(client);
      await db.transaction(
        async (tx) => {
          await tx.insert(things).values({ n: 1 });
          await tx
            .transaction((inner) =>
              inner
                .insert(things)
                .values({ n: 2 })
                .then(() => inner.rollback()),
            )
            .catch(() => {});
        },
        { isolationLevel: "read committed" },
      );
      await db.transaction((tx) => tx.execute("SELECT 1/0")).catch(() => {});
      await drizzle({ client }).insert(things).values({ n: 3 });
      expect(await rows()).toEqual([]);
    });
    expect(textOf(await call(KEY))).toBe("done");
    expect(await rows()).toEqual([1, 3]);
  });

  it.each([
    [[INSERT, "BEGIN", "INSERT INTO things VALUES (2)", "SELECT 1/0", "COMMIT", "ROLLBACK"]],
    [["BEGIN", INSERT, "COMMIT", "SELECT 1/0", "ROLLBACK"]],
  ])("keeps what a ROLLBACK would not have undone on a plain client: %j", async (statements) => {
    const { call } = await serve("rerunnable", async (db) => {
      for (const text of statements) await db.query(text).catch(() => {});
    });
    expect(textOf(await call(KEY))).toBe("done");
    expect(await rows()).toEqual([1]);
  });

  it.each([
    [["BEGIN ISOLATION LEVEL SERIALIZABLE"], /READ COMMITTED/],
    [["SET TRANSACTION ISOLATION LEVEL SERIALIZABLE"], /ISOLATION LEVEL/],
    [["BEGIN"], /BEGIN with no COMMIT/],
    [["INSERT INTO late VALUES (1), (1)"], /duplicate key/],
  ])("fails whole, and says why, after %j", async (statements, reason) => {
    const { call, logs } = await serve("rerunnable", inTurn(INSERT, ...statements));
    expect((await call(KEY)).isError).toBe(true);
    expect(logs.at(-1).error).toMatch(reason);
    expect(await rows()).toEqual([]);
  });

  it("reports no success when the tool has swallowed a failure", async () => {
    const { call, logs } = await serve("rerunnable", (db) =>
      db.query(INSERT).then(() => db.query("nonsense").catch(() => {})),
    );
    expect((await call(KEY)).isError).toBe(true);
    expect(logs.at(-1).error).toMatch(/the tool went on/);
  });

  it("commits nothing for an attempt that has been taken over", async () => {
    const { call, store } = await serve("rerunnable", async (db) => {
      await db.query(INSERT);
      await admin.query(`UPDATE "mcp_n${count}_records" SET version = 'another'`);
    });
    expect(textOf(await call(KEY))).toMatch(/took this call over/);
    expect(await rows()).toEqual([]);
    expect(await store.list(new Scope(store, "ann").id, "", "", 10)).not.toEqual([]);
  });

  it("runs again after a conflict in ctx.store, with each row once", async () => {
    const { call } = await serve(
      "rerunnable",
      async (db, ctx) => {
        const n = await ctx.store.update("n", (last = 0) => last + 1);
        await db.query("INSERT INTO things VALUES ($1)", [n]);
      },
      { poolSize: 2 },
    );
    await Promise.all([1, 2, 3, 4, 5].map((n) => call({ idempotency_key: `key-000${n}` })));
    expect(await rows()).toEqual([1, 2, 3, 4, 5]);
  });

  it("runs again after a deadlock", async () => {
    await admin.query("INSERT INTO things VALUES (1), (2)");
    const locked = { 1: gate(), 2: gate() };
    const { call } = await serve(
      "rerunnable",
      async (db, _, { n }) => {
        await db.query("SELECT FROM things WHERE n = $1 FOR UPDATE", [n]);
        locked[n].open();
        await locked[3 - n];
        await drizzle(db).execute(`SELECT FROM things WHERE n = ${3 - n} FOR UPDATE`);
      },
      { more: { input: z.object({ n: z.int() }) } },
    );
    const results = await Promise.all(
      [1, 2].map((n) => call({ n, idempotency_key: `key-000${n}` })),
    );
    expect(results.map(textOf)).toEqual(["done", "done"]);
  });

  it("adds no listener to the signal, however many conflicts a call meets", async () => {
    const listeners = [];
    const { call } = await serve("rerunnable", async (db, ctx) => {
      if (listeners.push(getEventListeners(ctx.signal, "abort").length) > 12) return;
      await db.query("DO $$ BEGIN RAISE serialization_failure; END $$");
    });
    expect(textOf(await call(KEY))).toBe("done");
    expect(listeners).toEqual(Array(13).fill(0));
  });

  it("says to retry when the connection breaks, and the retry works", async () => {
    let runs = 0;
    const { call } = await serve("rerunnable", async (db) => {
      await db.query(INSERT);
      if (runs++ === 0) await drizzle(db).execute("SELECT pg_terminate_backend(pg_backend_pid())");
    });
    expect(textOf(await call(KEY))).toMatch(/Retry this call unchanged/);
    expect(textOf(await call(KEY))).toBe("done");
    expect(await rows()).toEqual([1]);
  });

  it("keeps a live transaction past the lease, and tells the database to end a silent one", async () => {
    const { call } = await serve(
      "rerunnable",
      async (db) => {
        const {
          rows: [limit],
        } = await db.query("SHOW idle_in_transaction_session_timeout");
        expect(Object.values(limit)).toEqual(["1500ms"]);
        await db.query(INSERT);
        await sleep(2200);
      },
      { env: { MCP_LEASE_SECONDS: "2" } },
    );
    expect(textOf(await call(KEY))).toBe("done");
  });

  it("frees the locks of a call that ignores its deadline", async () => {
    const { call } = await serve("rerunnable", (db) => db.query("LOCK things").then(gate), {
      more: { timeoutSeconds: 0.3 },
    });
    expect(textOf(await call(KEY))).toMatch(/deadline/);
    expect(await rows()).toEqual([]);
  });

  it("ends a statement that is still running at the deadline", async () => {
    const more = { timeoutSeconds: 1 };
    const { call } = await serve("rerunnable", inTurn("SELECT pg_sleep(20)"), { more });
    expect(textOf(await call(KEY))).toMatch(/deadline/);
    await untilSleeping(0);
  });

  it("ends a statement that is still running when its client cancels", async () => {
    const { post } = await serve("read", inTurn("SELECT pg_sleep(20)"));
    const client = new AbortController();
    void post("tools/call", { name: "work" }, { signal: client.signal });
    await untilSleeping(1);
    client.abort();
    await untilSleeping(0);
  });

  it.each(["rerunnable", "read"])(
    "leaves the next call no role, setting or transaction: %s",
    async (effect) => {
      const seen = [];
      const { call } = await serve(
        effect,
        async (db) => {
          const state =
            "SELECT current_user, coalesce(current_setting('app.owner', true), '') AS app, count(*)::int FROM things";
          seen.push((await db.query(state)).rows[0]);
          await inTurn("SET ROLE tenant", "SET app.owner = 'ann'", "SET search_path = nowhere")(db);
          if (effect === "read") await inTurn("BEGIN", "INSERT INTO public.things VALUES (1)")(db);
        },
        { poolSize: 1 },
      );
      for (const n of [1, 2]) {
        expect(
          textOf(await call(effect === "read" ? {} : { idempotency_key: `key-000${n}` })),
        ).toBe("done");
      }
      expect(seen).toEqual([0, 1].map(() => ({ current_user: "mcp", app: "", count: 0 })));
    },
  );

  it("is a plain client in a write, and in middleware, on one connection", async () => {
    const audit = async ({ ctx }, next) => {
      await ctx.db().query("INSERT INTO things VALUES (0)");
      const result = await next();
      void ctx.db().query("INSERT INTO things VALUES (2)");
      return result;
    };
    const { call } = await serve(
      "write",
      async (db) => {
        await inTurn("BEGIN", INSERT, "COMMIT")(db);
        expect(await rows()).toEqual([0, 1]);
      },
      { poolSize: 1, server: { middleware: [audit] } },
    );
    expect(textOf(await call(KEY))).toBe("done");
    await vi.waitFor(async () => expect(await rows()).toEqual([0, 1, 2]), 5000);
  });

  it("refuses a statement after the call, and the transaction in a long-running tool", async () => {
    let kept;
    await (await serve("read", (db) => (kept = db))).call();
    await expect(kept.query("SELECT 1")).rejects.toThrow(/after its call had ended/);
    const { call, logs } = await serve("rerunnable", inTurn(INSERT), {
      more: { longRunning: true },
    });
    await call({ idempotency_key: "key-0002" });
    await vi.waitFor(() => expect(JSON.stringify(logs)).toMatch(/long-running tool cannot/), 5000);
  });

  it("works in testClient", async () => {
    const tools = [tool("rerunnable", async (_, ctx) => (await ctx.db().query(INSERT), "done"))];
    const client = await testClient({ tools, env: { MCP_STORE_URL: database.url } });
    onTestFinished(() => client.close());
    await client.call("work", KEY);
    expect(await rows()).toEqual([1]);
  });
});
