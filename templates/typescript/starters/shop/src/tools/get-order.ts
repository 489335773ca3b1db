import { z } from "zod";
import { defineTool } from "../runtime/index.js";
import { findOrder, orderIdSchema, orderSchema } from "../shop.js";

export const getOrder = defineTool({
  name: "get_order",
  description: "Get one order, with its status and items.",
  effect: "read",
  input: z.object({ order_id: orderIdSchema }),
  output: orderSchema,
  async run({ order_id }, ctx) {
    return findOrder(ctx, order_id);
  },
});
