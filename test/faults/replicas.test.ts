// Three healthy replicas of a generated shop, on each store that replicas can share.
import { randomUUID } from "node:crypto";
import { afterAll, beforeAll, describe, expect, test, vi } from "vitest";
import { lacks } from "../support/databases.js";
import { call, output, rpc } from "./client.js";
import { buildServer, startCluster } from "./cluster.js";

const times = (count, work) => Promise.all(Array.from({ length: count }, (_, i) => work(i)));
const eventually = (check) => vi.waitFor(check, { timeout: 30_000, interval: 100 });
const keyed = (args) => ({ idempotency_key: randomUUID(), ...args });

for (const kind of ["sqlite", "redis", "postgres"]) {
  describe.skipIf(lacks(kind))(kind, () => {
    let cluster;
    const at = (index) => cluster.replicas[index % 3];
    beforeAll(async () => {
      cluster = await startCluster(kind, await buildServer(kind), [{}, {}, {}]);
    });
    afterAll(() => cluster?.stop());

    async function filledBasket(options) {
      const { basket_id } = await output(at(0), "create_basket", {}, options);
      await output(at(1), "add_item", keyed({ basket_id, sku: "tea", quantity: 1 }), options);
      return basket_id;
    }

    test("50 concurrent add_item calls leave 50 items", async () => {
      const { basket_id } = await output(at(0), "create_basket", {});
      const answers = await times(50, (i) =>
        output(at(i), "add_item", keyed({ basket_id, sku: `${i}`, quantity: 1 })),
      );
      expect(new Set(answers.map(({ item_count }) => item_count)).size).toBe(50);
      const { order_id } = await output(at(1), "place_order", keyed({ basket_id }));
      const { items } = await output(at(2), "get_order", { order_id });
      expect(items.map(({ sku }) => Number(sku)).sort((a, b) => a - b)).toEqual(
        await times(50, (i) => i),
      );
    });

    test("ten concurrent place_order calls with ten keys make one order", async () => {
      const cy = { user: "cy" };
      const basket_id = await filledBasket(cy);
      const results = await times(10, (i) => call(at(i), "place_order", keyed({ basket_id }), cy));
      const { orders } = await output(at(0), "search_orders", {}, cy);
      expect(orders).toHaveLength(1);
      expect(results.filter(({ isError }) => !isError)).toHaveLength(1);
      for (const { content } of results) expect(content[0].text).toContain(orders[0].order_id);
    });

    test("concurrent copies of a write wait for the one that runs", async () => {
      const args = keyed({ id: "copied", account: "0", ms: 200 });
      const answers = await times(6, (i) => output(at(i), "pay", args));
      const receipts = cluster.provider.chargesOf("copied").map(({ receipt }) => ({ receipt }));
      expect(receipts).toHaveLength(1);
      expect(answers).toEqual(Array(6).fill(receipts[0]));
    });

    test("a second user can neither use nor detect the first one's things", async () => {
      const basket_id = await filledBasket();
      const ordering = keyed({ basket_id: await filledBasket() });
      const { order_id } = await output(at(0), "place_order", ordering);
      const { taskId } = await call(at(0), "export_orders", {}, { era: "tasks" });

      // What bo is told of ann's id must be what he is told of one that never existed.
      const bo = { user: "bo", era: "tasks" };
      const tool = (name, args) => rpc(at(1), "tools/call", { name, arguments: args }, bo);
      const probes = [
        [basket_id, (id) => tool("add_item", keyed({ basket_id: id, sku: "x", quantity: 1 }))],
        [basket_id, (id) => tool("place_order", keyed({ basket_id: id }))],
        [order_id, (id) => tool("get_order", { order_id: id })],
        [order_id, (id) => rpc(at(2), "resources/read", { uri: `shop://orders/${id}` }, bo)],
        [taskId, (id) => tool("get_job", { job_id: id })],
        [taskId, (id) => rpc(at(2), "tasks/get", { taskId: id }, bo)],
        [taskId, (id) => rpc(at(2), "tasks/cancel", { taskId: id }, bo)],
      ];
      for (const [id, probe] of probes) {
        const invented = id.replace(/\w/g, "0");
        const real = await probe(id);
        expect(real.error ?? real.result.isError).toBeTruthy();
        expect(JSON.stringify(real).replaceAll(id, invented)).toBe(
          JSON.stringify(await probe(invented)),
        );
      }
      expect((await output(at(2), "search_orders", {}, bo)).orders).toEqual([]);
      const own = await rpc(at(2), "resources/read", { uri: `shop://orders/${order_id}` });
      expect(own.result.contents[0].text).toContain("tea");

      // Her key is unused as far as he can tell, and his use of it leaves her answer alone.
      const his = await output(
        at(1),
        "place_order",
        { ...ordering, basket_id: await filledBasket(bo) },
        bo,
      );
      expect(his.order_id).not.toBe(order_id);
      expect(await output(at(2), "place_order", ordering)).toEqual({ order_id });
    });

    test.for([
      ["endless_read", {}, { status: "cancelled" }],
      ["endless_write", keyed({}), { status: "completed", result: { isError: true } }],
    ])("a cancel sent to one replica stops %s on another", async ([id, key, ending]) => {
      const { chargesOf } = cluster.provider;
      const tasks = { era: "tasks" };
      const { taskId } = await call(at(0), id, { id, ...key }, tasks);
      await eventually(() => expect(chargesOf(id)).toHaveLength(1));
      expect((await rpc(at(2), "tasks/get", { taskId }, tasks)).result.status).toBe("working");

      await rpc(at(1), "tasks/cancel", { taskId }, tasks);
      await eventually(async () => {
        expect(chargesOf(`${id} stopped`)).toMatchObject([{ pid: at(0).child.pid }]);
        expect((await rpc(at(2), "tasks/get", { taskId }, tasks)).result).toMatchObject(ending);
      });
      expect(chargesOf(id)).toHaveLength(1);
    });

    test.skipIf(kind === "sqlite")("replicas share a rate limit", async () => {
      const results = await times(9, (i) => call(at(i), "limited", {}));
      expect(results.filter(({ isError }) => !isError)).toHaveLength(4);
    });

    test.skipIf(kind === "sqlite")(
      "in an outage calls are refused, and then work again",
      async () => {
        const ready = async (i) => (await fetch(`http://127.0.0.1:${at(i).port}/readyz`)).status;
        const args = keyed({ id: "outage", account: "0", ms: 0 });
        await cluster.database.crash();
        expect(await times(3, ready)).toEqual([503, 503, 503]);
        const refused = await call(at(0), "pay", args);
        expect(refused).toMatchObject({ isError: true, _meta: { "retry/afterSeconds": 1 } });
        expect(JSON.stringify(refused)).not.toContain("127.0.0.1");
        expect(cluster.provider.chargesOf("outage")).toEqual([]);

        await cluster.database.start();
        await eventually(async () => expect(await times(3, ready)).toEqual([200, 200, 200]));
        const { receipt } = await output(at(1), "pay", args);
        expect(cluster.provider.chargesOf("outage")).toMatchObject([{ receipt }]);
        expect(cluster.replicas.flatMap(({ problems }) => problems)).toEqual([]);
      },
    );
  });
}
