import { z } from "zod";
import { defineTool, ToolError } from "../runtime/index.js";
import { basket, itemSchema } from "../shop.js";

export const addItem = defineTool({
  name: "add_item",
  description: "Add a product to a basket.",
  effect: "rerunnable",
  annotations: { destructiveHint: false },
  input: z.object({ basket_id: basket.id, ...itemSchema.shape }),
  // Each result is kept for a day, for retries, so it must not grow with the basket.
  output: z.object({ item_count: z.int(), items: z.array(itemSchema).describe("The last five") }),
  async run({ basket_id, sku, quantity }, ctx) {
    const { items } = await basket.update(ctx, basket_id, ({ items, order_id }) => {
      if (order_id) {
        throw new ToolError(`This basket became order ${order_id}. Start one with create_basket.`);
      }
      return { items: [...items, { sku, quantity }] };
    });
    return { item_count: items.length, items: items.slice(-5) };
  },
});
