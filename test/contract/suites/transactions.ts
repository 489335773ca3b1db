import { expect } from "vitest";
import { gate, times } from "../harness/clients.js";
import { Refuse } from "../harness/witness.js";

const RERUNNABLE = "probe_rerunnable";

export const transactions = {
  needs: ["core"],
  everyStore: true,
  define(it) {
    it.for([Error, Refuse])(
      "leave no write after %o, and run afresh",
      async (Failure, { one, two, probe }) => {
        const { keyed } = probe(async ({ add, count }) => {
          const n = await add("total");
          if (count === 1) throw new Failure("No.");
          return { n };
        });
        expect((await one.call(RERUNNABLE, keyed)).isError).toBe(true);
        expect(await two.output(RERUNNABLE, keyed)).toEqual({ n: 1 });
      },
    );

    it.for([RERUNNABLE, "probe_write"])(
      "%s loses no concurrent update",
      async (name, { one, two, probe }) => {
        const totals = await times(10, async (index) => {
          const { keyed } = probe(async ({ add }) => ({ n: await add("total") }));
          return (await [one, two][index % 2].output(name, keyed)).n;
        });
        expect(totals.sort((a, b) => a - b)).toEqual([1, 2, 3, 4, 5, 6, 7, 8, 9, 10]);
      },
    );

    it("book one seat when three calls list at once", async ({ one, two, probe }) => {
      const allListed = gate();
      let listed = 0;
      async function book({ list, set, input }) {
        const seats = await list("seat/");
        if (++listed === 3) allListed.open();
        await allListed;
        if (seats.length > 0) throw new Refuse("You have a seat.");
        await set(`seat/${input.id}`, 1);
      }
      const texts = await times(3, (index) =>
        [one, two][index % 2].text(RERUNNABLE, probe(book).keyed),
      );
      expect(texts.sort()).toEqual(["You have a seat.", "You have a seat.", '{"n":1}']);
    });

    it.for([Error, Refuse])(
      "give no %o that rests on two moments",
      async (Failure, { one, two, probe }) => {
        const move = probe(async ({ set }) => {
          await set("a", 7);
          await set("b", 7);
        });
        const audit = probe(async ({ get, count }) => {
          const a = await get("a");
          if (count === 1) await two.output(RERUNNABLE, move.keyed);
          if (a !== (await get("b"))) throw new Failure("The books do not balance.");
          return { n: a ?? 0 };
        });
        expect(await one.output(RERUNNABLE, audit.keyed)).toEqual({ n: 7 });
      },
    );

    it("list their own writes among stored ones, in the order of text", async ({
      one,
      stranger,
      probe,
    }) => {
      const listAfter = async (client, names) => {
        const { keyed } = probe(async ({ set, list }) => {
          for (const name of names) await set(name, 1);
          return { text: JSON.stringify(await list("k")) };
        });
        return JSON.parse((await client.output(RERUNNABLE, keyed)).text);
      };
      await listAfter(one, ["k～", "k b", "k9", "other"]);
      expect(await listAfter(one, ["k😀", "k10", "k~"])).toEqual([
        "k b",
        "k10",
        "k9",
        "k~",
        "k😀",
        "k～",
      ]);
      expect(await listAfter(stranger, [])).toEqual([]);
    });
  },
};
