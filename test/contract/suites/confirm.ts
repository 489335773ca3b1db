import { expect } from "vitest";
import { FORMS } from "../../runtime/wire.js";
import { eras, sdkClient, textOf } from "../harness/clients.js";
import { Refuse } from "../harness/witness.js";

const YES = { action: "accept", content: { confirm: true } };

export const confirm = {
  needs: ["confirm"],
  define(it) {
    it.for(eras)(
      "works across replicas, and a replay does not ask (%s)",
      async (era, { one, two, probe }) => {
        const answers = [{ action: "decline" }, YES];
        const { call, questions } = await sdkClient([one, two], era, () => answers.shift());
        const { keyed, runs } = probe();
        expect(textOf(await call("probe_confirm", keyed))).toContain("did not confirm");
        expect(runs).toEqual([]);
        expect((await call("probe_confirm", keyed)).structuredContent).toEqual({ n: 1 });
        expect(textOf(await call("probe_confirm", keyed))).toContain("Replay");
        const question = { message: "Go ahead?", requestedSchema: { required: ["confirm"] } };
        expect(questions).toMatchObject([question, question]);
      },
    );

    it("takes nothing but true for a yes", async ({ one, probe }) => {
      const { keyed, runs } = probe();
      const contents = [{}, undefined, { confirm: false }, { confirm: "true" }, { confirm: 1 }];
      const answers = [
        ...contents.map((content) => ({ ...YES, content })),
        { ...YES, action: "cancel" },
      ];
      for (const answer of answers) {
        const { requestState } = await one.call("probe_confirm", keyed, { capabilities: FORMS });
        const params = { requestState, inputResponses: { confirm: answer } };
        expect(await one.text("probe_confirm", keyed, { capabilities: FORMS, params })).toContain(
          "did not confirm",
        );
      }
      expect(runs).toEqual([]);
    });

    it("binds an answer to its user, arguments and key, and counts it once", async ({
      one,
      two,
      stranger,
      probe,
    }) => {
      const { keyed, runs } = probe(() => Promise.reject(new Refuse("No.")));
      const { requestState } = await one.call("probe_confirm", keyed, { capabilities: FORMS });
      const answered = async (client, args, more) => {
        const params = { requestState, inputResponses: { confirm: YES }, ...more };
        return (await client.call("probe_confirm", args, { capabilities: FORMS, params }))
          .resultType;
      };
      expect([
        await answered(two, keyed, { requestState: undefined }),
        await answered(two, { ...keyed, amount: 2 }),
        await answered(two, { ...keyed, idempotency_key: "another-key" }),
        await answered(stranger, keyed),
      ]).toEqual(Array(4).fill("input_required"));
      expect(runs).toEqual([]);
      expect([await answered(two, keyed), await answered(two, keyed)]).toEqual([
        "complete",
        "input_required",
      ]);
      expect(runs).toHaveLength(1);
    });

    it.for(eras)(
      "tells the truth to a client that cannot be asked (%s)",
      async (era, { one, probe }) => {
        const { keyed, runs } = probe();
        const { result, error } = await one.rpc(
          "tools/call",
          { name: "probe_confirm", arguments: keyed },
          { era },
        );
        expect(error?.code).toBe(era === "modern" ? -32021 : undefined);
        expect(error?.message ?? textOf(result)).toContain("has not offered a way to ask");
        expect(runs).toEqual([]);

        // The starter can still be used to its end.
        const order = { order_id: "none", idempotency_key: "the-cancel" };
        expect(await one.text("cancel_order", order, { era })).toContain("No such order");
      },
    );
  },
};
