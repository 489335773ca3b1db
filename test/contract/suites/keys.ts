import { setTimeout as sleep } from "node:timers/promises";
import { expect } from "vitest";
import { eras, gate, textOf, times, until } from "../harness/clients.js";
import { Refuse } from "../harness/witness.js";

const keyedTools = ["probe_write", "probe_rerunnable"];

export const keys = {
  needs: ["core"],
  everyStore: true,
  define(it) {
    it.for(keyedTools)(
      "%s replays on another replica, in the other era, however the arguments are spelt",
      async (name, { one, two, probe }) => {
        const { keyed, runs } = probe();
        const note = "<é> \u2028 😀";
        const first = await one.call(name, { amount: 2, note, ...keyed });
        const second = await two.call(name, { ...keyed, note, amount: "2" }, { era: "legacy" });

        expect(runs).toHaveLength(1);
        expect(first.structuredContent).toEqual({ n: 1 });
        expect(first._meta?.["idempotency/replay"]).toBeUndefined();
        const { firstCalledAt } = second._meta["idempotency/replay"];
        expect(firstCalledAt).toMatch(/^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}Z$/);

        // Clients show the model either the text or the structured content, and never `_meta`.
        const _notice = second.content[1].text;
        expect(_notice).toContain(
          `Replay of the call with this idempotency_key from ${firstCalledAt}`,
        );
        expect(second.structuredContent).toEqual({ n: 1, _notice });
        // A notice that had been stored would now be there twice.
        const third = await one.call(name, { amount: 2, note, ...keyed });
        expect(third.content).toEqual([...first.content, second.content[1]]);
      },
    );

    it.for(keyedTools)("%s refuses a bad key, or other arguments", async (name, { one, probe }) => {
      const { id, keyed, runs } = probe();
      for (const idempotency_key of [undefined, "short", "x".repeat(256), 12345678]) {
        expect(await one.text(name, { id, idempotency_key })).toContain("8 to 255 characters");
      }
      await one.call(name, { amount: 1, ...keyed });
      expect(await one.text(name, { amount: 2, ...keyed })).toContain("already happened");
      expect(runs).toHaveLength(1);
    });

    it("keys are apart by user and tool, also when forwarded", async ({ one, stranger, probe }) => {
      const { keyed, runs } = probe();
      for (const name of keyedTools) {
        await one.call(name, keyed);
        await stranger.call(name, keyed);
      }
      const forwarded = runs.map(({ key }) => key);
      expect(new Set(forwarded).size).toBe(4);
      expect(forwarded.join()).not.toContain(keyed.idempotency_key);
    });

    it.for(["probe_read", "probe_idempotent"])(
      "%s runs every time",
      async (name, { one, probe }) => {
        const { id } = probe();
        expect(await one.output(name, { id })).toEqual({ n: 1 });
        expect(await one.output(name, { id })).toEqual({ n: 2 });
      },
    );

    it.for(keyedTools)("%s runs once for concurrent copies", async (name, { one, two, probe }) => {
      const { keyed, runs } = probe(() => sleep(100));
      const outputs = await times(10, (index) => [one, two][index % 2].output(name, keyed));
      expect(outputs).toEqual(Array(10).fill({ n: 1 }));
      expect(runs).toHaveLength(1);
    });

    it.for(keyedTools)("%s runs afresh after a tool error", async (name, { one, two, probe }) => {
      const { keyed, runs } = probe(async ({ count, get }) => {
        await get("balance");
        if (count === 1) throw new Refuse("Not yet.");
      });
      const refused = await one.call(name, keyed);
      expect(refused).toMatchObject({ isError: true, content: [{ text: "Not yet." }] });
      expect(await two.output(name, keyed)).toEqual({ n: 2 });
      expect(runs[1].key).toBe(runs[0].key);
    });

    it("a write's tool error is final once it has changed the store", async ({
      one,
      two,
      probe,
    }) => {
      const { keyed, runs } = probe(async ({ add }) => {
        await add("charges");
        throw new Refuse("The card was declined.");
      });
      expect(await one.text("probe_write", keyed)).toMatch(/declined\..*that change stands/);
      expect(await two.text("probe_write", keyed)).toMatch(/declined[^]*Replay/);
      expect(runs).toHaveLength(1);
    });

    it("a write never runs again after a crash in its body", async ({ one, two, probe }) => {
      const { keyed, runs } = probe(() => Promise.reject(new Error("secret detail")));
      const first = await one.text("probe_write", keyed);
      expect(first).toMatch(/outcome is unknown.*Internal error [\da-f-]{36}/);
      expect(first).not.toContain("secret");
      expect(await two.text("probe_write", keyed)).toContain("outcome is unknown");
      expect(runs).toHaveLength(1);
    });

    it.for(keyedTools)(
      "%s says that it happened when its result is too large",
      async (name, { one, probe }) => {
        const { keyed, runs } = probe(() => ({ text: "x".repeat(40_001) }));
        for (const text of [await one.text(name, keyed), await one.text(name, keyed)]) {
          expect(text).toContain("The operation was carried out");
          expect(text).not.toMatch(/ask for less/i);
        }
        expect(runs).toHaveLength(1);
      },
    );
  },
};

export const slowWrites = {
  needs: ["core"],
  define(it) {
    it.for(eras)("go on when their %s client disconnects", async (era, { one, two, probe }) => {
      const finish = gate();
      const { keyed, runs } = probe(async ({ progress, isStopped }) => {
        await progress(1);
        await finish;
        return { text: `stopped: ${await isStopped()}` };
      });
      const client = new AbortController();
      const params = { name: "probe_write", arguments: keyed, _meta: { progressToken: 1 } };
      await one.post("tools/call", params, { era, signal: client.signal });
      client.abort();
      await sleep(100);
      finish.open();
      expect(await two.output("probe_write", keyed)).toEqual({ n: 1, text: "stopped: false" });
      expect(runs).toHaveLength(1);
    });

    it("are unknown at their deadline, and a late result is kept", async ({ one, two, probe }) => {
      const finish = gate();
      const { keyed, runs } = probe(({ untilStopped }) => untilStopped().then(() => finish));
      expect(await one.text("probe_brief", keyed)).toMatch(/outcome is unknown.*deadline/);
      expect(await two.text("probe_brief", keyed)).toContain("outcome is unknown");
      finish.open();
      await until(async () => (await two.call("probe_brief", keyed)).structuredContent?.n === 1);
      expect(runs).toHaveLength(1);
    });

    it("renew their lease, and a second call is told to retry", async ({ start, probe }) => {
      const { call } = await start({ MCP_LEASE_SECONDS: "3" });
      const finish = gate();
      const { keyed, runs } = probe(() => finish);
      const both = [call("probe_write", keyed), call("probe_write", keyed)];
      const waited = await Promise.race(both);
      expect(textOf(waited)).toContain("still running. Retry with the same key");
      expect(waited._meta["retry/afterSeconds"]).toBe(1);
      finish.open();
      await Promise.all(both);
      expect(runs).toHaveLength(1);
    });
  },
};
