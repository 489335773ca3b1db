import { z } from "zod";
import { defineTool } from "../runtime/index.js";
import { orderKey, orderSchema, statusSchema, type Order } from "../shop.js";

export const searchOrders = defineTool({
  name: "search_orders",
  description: "List your orders, a page at a time.",
  effect: "read",
  input: z.object({
    status: statusSchema.optional().describe("Only orders with this status"),
    limit: z.int().min(1).max(100).default(20).describe("Orders per page"),
    cursor: z.string().optional().describe("The next_cursor of the page before"),
  }),
  output: z.object({ orders: z.array(orderSchema), next_cursor: z.string().optional() }),
  async run({ status, limit, cursor }, ctx) {
    const orders: Order[] = [];
    do {
      ctx.signal.throwIfAborted();
      const room = limit - orders.length;
      const page = await ctx.store.list<Order>({ prefix: orderKey(""), cursor, limit: room });
      for (const { value } of page.entries) {
        if (!status || value.status === status) orders.push(value);
      }
      cursor = page.cursor;
    } while (cursor && orders.length < limit);
    return { orders, next_cursor: cursor };
  },
});
