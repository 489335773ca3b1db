import { randomUUID } from "node:crypto";
import { z } from "zod";
import { defineTool, ToolError } from "../runtime/index.js";
import { basket, orderKey } from "../shop.js";

export const placeOrder = defineTool({
  name: "place_order",
  description: "Order what is in a basket.",
  // Both writes below commit together with the result, once per key. A tool that acts outside
  // the store, by sending mail or charging a card, is a "write".
  effect: "rerunnable",
  annotations: { destructiveHint: false },
  input: z.object({ basket_id: basket.id }),
  output: z.object({ order_id: z.string() }),
  async run({ basket_id }, ctx) {
    const { items, order_id: earlier } = await basket.get(ctx, basket_id);
    if (earlier) throw new ToolError(`This basket was already ordered, as order ${earlier}.`);
    if (items.length === 0) throw new ToolError("The basket is empty. Fill it with add_item.");

    const order_id = randomUUID();
    await ctx.store.set(orderKey(order_id), { order_id, status: "pending", items });
    await basket.update(ctx, basket_id, () => ({ items, order_id }));
    return { order_id };
  },
});
