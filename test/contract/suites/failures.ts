// Servers that die or freeze in mid-call, and databases that go down.
import { expect, onTestFinished } from "vitest";
import { query } from "../../stores/support.js";
import { gate, textOf, times, until } from "../harness/clients.js";

const SHORT_LEASE = { MCP_LEASE_SECONDS: "1" };

/** A body whose first run adds to `key` and then waits for `finish`. Later runs only add. */
function pausing(probe, key) {
  const finish = gate();
  const paused = gate();
  const made = probe(async ({ add, count }) => {
    const n = await add(key);
    if (count === 1) await (paused.open(), finish);
    return { n, text: `run ${count}` };
  });
  return { ...made, paused, finish };
}

export const restarts = {
  needs: ["durable"],
  everyStore: true,
  define(it) {
    it("kill -9 in mid-call loses no answer, and repeats no write", async ({ start, probe }) => {
      const { server, call, output, text } = await start(SHORT_LEASE);
      const answered = probe();
      const [write, rerunnable] = [pausing(probe, "a"), pausing(probe, "b")];
      const { basket_id } = await output("create_basket");
      await output("probe_write", answered.keyed);
      const cutOff = Promise.allSettled([
        call("probe_write", write.keyed),
        call("probe_rerunnable", rerunnable.keyed),
      ]);
      await Promise.all([write.paused, rerunnable.paused]);

      await server.stop();
      await cutOff;
      await server.listen();

      expect(await text("probe_write", answered.keyed)).toContain("Replay");
      expect(await text("probe_write", write.keyed)).toContain("outcome is unknown");
      expect(await output("probe_rerunnable", rerunnable.keyed)).toEqual({ n: 1, text: "run 2" });
      expect([answered.runs.length, write.runs.length]).toEqual([1, 1]);
      expect(rerunnable.runs[1].key).toBe(rerunnable.runs[0].key);
      const item = { basket_id, sku: "tea", quantity: 1, idempotency_key: "the-item" };
      expect(await output("add_item", item)).toMatchObject({ item_count: 1 });
    });
  },
};

export const takeovers = {
  needs: ["replicas"],
  everyStore: true,
  define(it) {
    it("a replica that wakes past its lease saves its write, and commits no rerunnable", async ({
      start,
      two,
      probe,
      database,
    }) => {
      const frozen = await start(SHORT_LEASE);
      const [write, rerunnable] = [pausing(probe, "a"), pausing(probe, "b")];
      const lateWrite = frozen.output("probe_write", write.keyed);
      const lateRerunnable = frozen.call("probe_rerunnable", rerunnable.keyed);
      await Promise.all([write.paused, rerunnable.paused]);

      // A replica that is frozen inside a commit to SQLite would hold up the others.
      await until(async () => {
        frozen.server.signal("SIGSTOP");
        if (!database.url.startsWith("sqlite:") || (await two.status("/readyz")) === 200)
          return true;
        frozen.server.signal("SIGCONT");
      });
      const second = { n: 1, text: "run 2" };
      expect(await two.text("probe_write", write.keyed)).toContain("outcome is unknown");
      expect(await two.output("probe_rerunnable", rerunnable.keyed)).toEqual(second);

      frozen.server.signal("SIGCONT");
      write.finish.open();
      rerunnable.finish.open();
      expect(await lateWrite).toEqual({ n: 1, text: "run 1" });
      expect(await two.output("probe_write", write.keyed)).toEqual({ n: 1, text: "run 1" });
      expect(textOf(await lateRerunnable)).toContain("took this call over");
      expect(await frozen.output("probe_rerunnable", rerunnable.keyed)).toEqual(second);
      const total = probe(async ({ get }) => ({ n: await get("b") }));
      expect(await two.output("probe_read", { id: total.id })).toEqual({ n: 1 });
    });
  },
};

export const databases = {
  needs: ["database"],
  everyStore: true,
  define(it) {
    // A replica counts alone when the store takes over 250 ms, as on a busy machine. A limit that is
    // not shared fails every try.
    it("replicas share a rate limit", { retry: 2 }, async ({ one, two, probe }) => {
      const { id, runs } = probe();
      for (const { call } of [one, two, one, two, one, two]) await call("probe_limited", { id });
      expect(runs).toHaveLength(4);
    });

    it("in an outage keyed calls are refused, and then work again", async ({
      one,
      two,
      probe,
      database,
    }) => {
      const readiness = () => times(2, (index) => [one, two][index].status("/readyz"));
      const { keyed, runs } = probe();
      await database.crash();
      try {
        expect(await readiness()).toEqual([503, 503]);
        expect(await one.status("/healthz")).toBe(200);
        for (const name of ["probe_write", "probe_rerunnable"]) {
          const refused = await one.call(name, keyed);
          expect(refused).toMatchObject({ isError: true, _meta: { "retry/afterSeconds": 1 } });
          expect(JSON.stringify(refused)).not.toContain("127.0.0.1");
        }
        expect(runs).toEqual([]);
        expect(await one.output("probe_read", { id: probe().id })).toEqual({ n: 1 });
      } finally {
        await database.start();
      }
      await until(async () => (await readiness()).join() === "200,200");
      expect(await two.output("probe_write", keyed)).toEqual({ n: 1 });
      expect(one.server.log + two.server.log).not.toContain(new URL(database.url).password);
    });
  },
};

export const lossyRedis = {
  needs: ["process", "redis"],
  everyStore: true,
  define(it) {
    it("is refused at start-up, unless loss is allowed", async ({ start, database }) => {
      const fsync = (value) =>
        query("redis", database.url, ["CONFIG", "SET", "appendfsync", value]);
      await fsync("everysec");
      onTestFinished(() => fsync("always"));
      await expect(start()).rejects.toThrow(/exited with 1:[^]*MCP_STORE_ALLOW_LOSS/);
      expect(await (await start({ MCP_STORE_ALLOW_LOSS: "true" })).status("/readyz")).toBe(200);
    });
  },
};
