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
    const page = await ctx.store.list<Order>({
      prefix: orderKey(""),
      where: (order) => !status || order.status === status,
      limit,
      cursor,
    });
    return { orders: page.entries.map(({ value }) => value), next_cursor: page.cursor };
  },
});
