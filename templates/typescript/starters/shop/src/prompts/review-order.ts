import { z } from "zod";
import { definePrompt } from "../runtime/index.js";
import { findOrder, orderIdSchema } from "../shop.js";

export const reviewOrder = definePrompt({
  name: "review_order",
  description: "Have an order checked for mistakes.",
  input: z.object({ order_id: orderIdSchema }),
  async render({ order_id }, ctx) {
    const order = await findOrder(ctx, order_id);
    return `Check this order for odd quantities and repeated products:\n${JSON.stringify(order)}`;
  },
});
