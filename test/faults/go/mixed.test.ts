// Go and TypeScript replicas on one store. A short run by default; `npm run test:faults` is the full one.
import { copyFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { httpClient } from "../../contract/harness/clients.js";
import { buildGo, generateGo, lacksGo } from "../../go/support.js";
import { message } from "../../runtime/wire.js";
import { lacks } from "../../support/databases.js";
import { buildServer, startCluster } from "../cluster.js";
import { runHarness } from "../harness.js";

const full = import.meta.env.MODE === "full";
const seed = Number(process.env.FAULT_SEED ?? 1);
const tools = ["book", "pay"];
const round = ["kill", "freeze", "cut", "restart", "kill"];
const strikes = Array(full ? 10 : 1)
  .fill(tools.flatMap((tool) => round.slice(0, full ? 5 : 3).map((fault) => [fault, tool])))
  .flat();
const run = { count: full ? 10_000 : 150, tools, strikes, seed };

async function buildGoServer(kind) {
  const root = await generateGo(["--transport", "http", "--store", kind]);
  copyFileSync(new URL("fixtures.go", import.meta.url), join(root, "internal/tools/fixtures.go"));
  return [await buildGo(root), "http"];
}

/** Arguments as JSON text: a first call's, and its retry's in another spelling. */
const SPELLINGS = [
  [
    `"account":"<a>&\u2028é😀","ms":0.10`,
    String.raw`"ms":1e-1,"account":"\u003ca>&\u2028\u00e9😀"`,
  ],
  [String.raw`"account":"\ud800\u0000/","ms":-0`, String.raw`"account":"\uD800\u0000\/","ms":"0"`],
  [`"account":"～","ms":0.00000012`, `"account":"～","ms":1.2E-7,"wait_for_previous":true`],
];

for (const kind of full ? ["redis", "postgres"] : ["sqlite", "redis", "postgres"]) {
  describe.skipIf(lacksGo() || lacks(kind))(kind, { timeout: 3_600_000 }, () => {
    let go, typescript;
    beforeAll(async () => {
      [go, typescript] = await Promise.all([buildGoServer(kind), buildServer(kind)]);
    }, 600_000);

    test("keys, handles, data and cursors pass between the languages", async () => {
      const cluster = await startCluster(kind, [{ command: go }, { command: typescript }]);
      onTestFinished(cluster.stop);
      const clients = cluster.replicas.map(({ port }) =>
        httpClient({ url: `http://127.0.0.1:${port}/mcp` }, "ann"),
      );
      let count = 0;
      for (const [first, second] of [clients, clients.toReversed()]) {
        for (const [spelling, respelling] of SPELLINGS) {
          for (const name of tools) {
            const id = `call-${count++}`;
            const args = { id, idempotency_key: `<ключ😀>\ud83d${id}`, HERE: 0 };
            const body = JSON.stringify(message("tools/call", { name, arguments: args }));
            const send = (client, members) =>
              client.call(name, {}, { body: body.replace('"HERE":0', members) });
            const { structuredContent } = await send(first, spelling);
            expect((await send(second, respelling)).structuredContent).toEqual({
              receipt: structuredContent.receipt,
              _notice: expect.stringContaining("Replay"),
            });
            expect(cluster.provider.chargesOf(id)).toHaveLength(1);
          }
        }

        const { basket_id } = await first.output("create_basket");
        const keyed = (args) => ({ basket_id, idempotency_key: `shopping-${count++}`, ...args });
        await second.output("add_item", keyed({ sku: "<thé>", quantity: 2 }));
        const { order_id } = await first.output("place_order", keyed());
        expect((await second.output("get_order", { order_id })).items).toEqual([
          { sku: "<thé>", quantity: 2 },
        ]);
      }
      const page = await clients[0].output("search_orders", { limit: 1 });
      const rest = await clients[1].output("search_orders", { cursor: page.next_cursor });
      expect(rest.orders).toHaveLength(1);
    });

    test.skipIf(kind === "sqlite")(`${run.count} calls keep every guarantee`, async () => {
      const fleet = [go, typescript, go, typescript];
      const { violations, ...figures } = await runHarness(kind, fleet, run);
      if (full) console.log(kind, JSON.stringify({ violations: violations.length, ...figures }));
      expect(violations.slice(0, 5)).toEqual([]);
      // The faults did bite, and still most operations got through.
      expect(figures.reran).toBeGreaterThan(0);
      expect(figures.unknown).toBeGreaterThan(0);
      expect(figures.succeeded).toBeGreaterThan(run.count / 2);
    });
  });
}
