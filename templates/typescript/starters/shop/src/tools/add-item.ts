import { z } from "zod";
import { defineTool, ToolError } from "../runtime/index.js";
import { basket, itemSchema } from "../shop.js";

export const addItem = defineTool({
  name: "add_item",
  description: "Add a product to a basket.",
  effect: "rerunnable",
  annotations: { destructiveHint: false },
  input: z.object({ basket_id: basket.id, ...itemSchema.shape }),
  output: z.object({ items: z.array(itemSchema) }),
  async run({ basket_id, sku, quantity }, ctx) {
    return basket.update(ctx, basket_id, ({ items, order_id }) => {
      if (order_id) {
        throw new ToolError(`This basket became order ${order_id}. Start one with create_basket.`);
      }
      return { items: [...items, { sku, quantity }] };
    });
  },
});
