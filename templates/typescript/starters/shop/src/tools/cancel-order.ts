import { z } from "zod";
import { defineTool, ToolError } from "../runtime/index.js";
import { findOrder, orderIdSchema, orderKey, orderSchema } from "../shop.js";

export const cancelOrder = defineTool({
  name: "cancel_order",
  description: "Cancel an order that has not shipped. This cannot be undone.",
  effect: "rerunnable",
  input: z.object({ order_id: orderIdSchema }),
  output: orderSchema,
  confirm: ({ order_id }) => `Cancel order ${order_id}?`,
  // Some clients, such as Gemini CLI, cannot put a question to their user. Without this line, the
  // tool refuses to run for them.
  confirmOptional: true,
  async run({ order_id }, ctx) {
    const order = await findOrder(ctx, order_id);
    if (order.status === "shipped") throw new ToolError("This order has shipped. It is too late.");
    order.status = "cancelled";
    await ctx.store.set(orderKey(order_id), order);
    return order;
  },
});
