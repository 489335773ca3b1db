import { z } from "zod";
import { defineResource } from "../runtime/index.js";
import { orderIdSchema, orderKey, type Order } from "../shop.js";

export const order = defineResource({
  name: "order",
  description: "One of your orders, as JSON.",
  uri: "shop://orders/{order_id}",
  mimeType: "application/json",
  variables: z.object({ order_id: orderIdSchema }),
  complete: {
    async order_id(typed, ctx) {
      const { entries } = await ctx.store.list<Order>({ prefix: orderKey(typed.slice(0, 64)) });
      return entries.map(({ value }) => value.order_id);
    },
  },
  async read({ order_id }, ctx) {
    return ctx.store.get(orderKey(order_id));
  },
});
