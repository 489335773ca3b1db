// What the model asked for is what runs.
import { expect } from "vitest";
import { message } from "../../runtime/wire.js";
import { eras, textOf } from "../harness/clients.js";

/** Sends arguments as they are written, which JSON.stringify could not do. */
async function sendLiterally(client, id, members) {
  const params = { name: "probe_read", arguments: { id, HERE: 0 } };
  const body = JSON.stringify(message("tools/call", params)).replace('"HERE":0', members);
  return (await client.rpc("tools/call", params, { body })).result;
}

export const toolArguments = {
  needs: ["core"],
  define(it) {
    it.for(eras)(
      "an undeclared key is refused at any depth, with the nearest (%s)",
      async (era, { one, probe }) => {
        const { id, runs } = probe();
        const refusal = (name, args) => one.text(name, args, { era });
        expect(await refusal("probe_read", { id, amout: 5 })).toContain(
          '"amout" is not a declared argument. The nearest is "amount".',
        );
        expect(await refusal("probe_read", { id, Amount: 5 })).toContain('The nearest is "amount"');
        const lines = [{ quantity: 1 }, { quantity: 1, quantty: 2 }];
        expect(await refusal("probe_read", { id, lines })).toContain('The nearest is "quantity"');
        expect(await refusal("search_orders", { state: "cancelled" })).toContain(
          'The nearest is "status"',
        );
        expect(await refusal("create_basket", { state: 1 })).toContain("not a declared argument");
        expect(runs).toEqual([]);
      },
    );

    it.for([
      ['"amount":9007199254740993', "Send it as a string"],
      ['"amount":-9007199254740992', "Send it as a string"],
      ['"lines":[{"quantity":10000000000000000001}]', "Send it as a string"],
      ['"__proto__":{}', "__proto__"],
      ['"amount":1.5', "amount"],
      ['"amount":"0x10"', "amount"],
      ['"lines":[{}]', "quantity"],
    ])("%s is a tool error", async ([members, expected], { one, probe }) => {
      const { id, runs } = probe();
      const result = await sendLiterally(one, id, members);
      expect([result.isError, runs]).toEqual([true, []]);
      expect(textOf(result)).toContain(expected);
    });

    it.for([
      ['"amount":9007199254740991', { amount: 2 ** 53 - 1 }],
      ['"amount":2.0', { amount: 2 }],
      ['"amount":"5","note":"7"', { amount: 5, note: "7" }],
      [String.raw`"lines":"[{\"quantity\":\"2\"}]"`, { lines: [{ quantity: 2 }] }],
      ['"amount":null,"note":null,"lines":null', {}],
      ['"random_string":"x","wait_for_previous":true', {}],
    ])("%s is understood", async ([members, expected], { one, probe }) => {
      const { id, runs } = probe();
      await sendLiterally(one, id, members);
      expect(runs.map(({ input }) => input)).toEqual([{ id, ...expected }]);
    });

    it("a retry that differs is told that the first call happened", async ({ one, probe }) => {
      const { keyed, runs } = probe();
      const send = (more) =>
        one.text("probe_write", { ...keyed, lines: [{ quantity: 1 }], ...more });
      await send();
      const added = await send({ reason: "retry", lines: [{ quantity: 1, why: 1 }] });
      expect(added).toMatch(/already happened.*Drop that and send the same key/);
      expect(added).not.toMatch(/new key/i);
      expect(await send({ amount: "many", extra: 1 })).toContain("already happened");
      expect(runs).toHaveLength(1);
    });

    it("a retry replays, whichever call has a placeholder or a null", async ({ one, probe }) => {
      const absent = { amount: null, wait_for_previous: true };
      for (const [first, second] of [
        [{}, absent],
        [absent, {}],
      ]) {
        const { keyed } = probe();
        await one.output("probe_write", { ...keyed, ...first });
        expect(await one.text("probe_write", { ...keyed, ...second })).toContain("Replay");
      }
    });

    it("are listed in the subset that all clients take", async ({ one }) => {
      const { tools } = (await one.rpc("tools/list")).result;
      const [read, write] = ["probe_read", "probe_write"].map((name) =>
        tools.find((tool) => tool.name === name),
      );
      expect(JSON.stringify(tools)).not.toMatch(/"\$(ref|defs|schema)"|"type":\[/);
      expect(read.annotations).toMatchObject({ readOnlyHint: true, destructiveHint: false });
      expect(read.inputSchema.required).toEqual(["id"]);
      expect(write.annotations).toMatchObject({ readOnlyHint: false, destructiveHint: true });
      expect(write.description).toContain("the same one to retry");
      expect(write.inputSchema.required).toContain("idempotency_key");
      expect(write.inputSchema.properties.idempotency_key).toMatchObject({
        type: "string",
        minLength: 8,
        maxLength: 255,
      });
    });
  },
};
