// Handles and ownership, through the starter's tools.
import { randomUUID } from "node:crypto";
import { expect } from "vitest";
import { textOf, times } from "../harness/clients.js";

const keyed = (args) => ({ idempotency_key: randomUUID(), ...args });

async function filledBasket(client) {
  const { basket_id } = await client.output("create_basket");
  await client.output("add_item", keyed({ basket_id, sku: "tea", quantity: 1 }));
  return basket_id;
}

export const shop = {
  needs: ["core"],
  everyStore: true,
  define(it) {
    it("30 concurrent add_item calls leave 30 items", async ({ one, two }) => {
      const { basket_id } = await one.output("create_basket");
      const skus = await times(30, String);
      const answers = await times(30, (index) =>
        [one, two][index % 2].output(
          "add_item",
          keyed({ basket_id, sku: skus[index], quantity: 1 }),
        ),
      );
      expect(new Set(answers.map(({ item_count }) => item_count)).size).toBe(30);
      const { order_id } = await two.output("place_order", keyed({ basket_id }));
      const { items } = await one.output("get_order", { order_id });
      expect(items.map(({ sku }) => sku).sort()).toEqual(skus.sort());
    });

    it("ten concurrent place_order calls with ten keys make one order", async ({ one, two }) => {
      const basket_id = await filledBasket(one);
      const results = await times(10, (index) =>
        [one, two][index % 2].call("place_order", keyed({ basket_id })),
      );
      const { orders } = await one.output("search_orders");
      expect(orders).toHaveLength(1);
      expect(results.filter(({ isError }) => !isError)).toHaveLength(1);
      for (const result of results) expect(textOf(result)).toContain(orders[0].order_id);
    });

    it("orders come a page at a time, from any replica", async ({ one, two }) => {
      const placed = await times(3, async () =>
        one.output("place_order", keyed({ basket_id: await filledBasket(one) })),
      );
      const first = await one.output("search_orders", { limit: 2 });
      const second = await two.output("search_orders", { limit: 2, cursor: first.next_cursor });
      const idsOf = (orders) => orders.map(({ order_id }) => order_id);
      expect(idsOf([...first.orders, ...second.orders])).toEqual(idsOf(placed).sort());
      expect(second.next_cursor).toBeUndefined();
      expect((await one.output("search_orders", { status: "shipped" })).orders).toEqual([]);
      expect(await one.text("search_orders", { cursor: "nonsense" })).toContain(
        "cursor is not valid",
      );
    });

    it("a second user can neither use nor detect the first one's things", async ({
      one,
      stranger,
    }) => {
      const basket_id = await filledBasket(one);
      const ordering = keyed({ basket_id: await filledBasket(one) });
      const { order_id } = await one.output("place_order", ordering);

      // What he is told of her id must be what he is told of one that never existed.
      const tool = (name, args) => stranger.rpc("tools/call", { name, arguments: args });
      const tries = [
        [basket_id, (id) => tool("add_item", keyed({ basket_id: id, sku: "x", quantity: 1 }))],
        [basket_id, (id) => tool("place_order", keyed({ basket_id: id }))],
        [order_id, (id) => tool("get_order", { order_id: id })],
        [order_id, (id) => stranger.rpc("resources/read", { uri: `shop://orders/${id}` })],
        [
          order_id,
          (id) =>
            stranger.rpc("prompts/get", { name: "review_order", arguments: { order_id: id } }),
        ],
      ];
      for (const [id, attempt] of tries) {
        const invented = id.replace(/\w/g, "0");
        const real = await attempt(id);
        expect(real.error ?? real.result.isError).toBeTruthy();
        expect(JSON.stringify(real).replaceAll(id, invented)).toBe(
          JSON.stringify(await attempt(invented)),
        );
      }
      expect((await stranger.output("search_orders")).orders).toEqual([]);

      const { result: resource } = await one.rpc("resources/read", {
        uri: `shop://orders/${order_id}`,
      });
      expect(JSON.parse(resource.contents[0].text)).toMatchObject({ order_id, status: "pending" });
      expect(resource.cacheScope).toBe("private");
      const { result: prompt } = await one.rpc("prompts/get", {
        name: "review_order",
        arguments: { order_id },
      });
      expect(prompt.messages[0].content.text).toContain("tea");

      // Her key is unused as far as he can tell, and his use of it leaves her answer alone.
      const his = await stranger.output("place_order", {
        ...ordering,
        basket_id: await filledBasket(stranger),
      });
      expect(his.order_id).not.toBe(order_id);
      expect(await one.output("place_order", ordering)).toEqual({ order_id });
    });
  },
};
