import { randomUUID } from "node:crypto";
import { z } from "zod";
import { defineTool } from "../runtime/index.js";
import { findOrder, orderIdSchema, orderKey } from "../shop.js";

export const reorder = defineTool({
  name: "reorder",
  description: "Order the items of an earlier order again.",
  effect: "rerunnable",
  annotations: { destructiveHint: false },
  // It is for the button in the orders view. This hides it from the model, and protects nothing.
  viewOnly: true,
  input: z.object({ order_id: orderIdSchema }),
  output: z.object({ order_id: z.string() }),
  async run({ order_id: earlier }, ctx) {
    const { items } = await findOrder(ctx, earlier);
    const order_id = randomUUID();
    await ctx.store.set(orderKey(order_id), { order_id, status: "pending", items });
    return { order_id };
  },
});
