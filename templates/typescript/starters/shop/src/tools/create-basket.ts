import { z } from "zod";
import { defineTool } from "../runtime/index.js";
import { basket } from "../shop.js";

export const createBasket = defineTool({
  name: "create_basket",
  description: "Start an empty shopping basket.",
  // No key: a spare basket is harmless, while a reused key would give back an old one.
  effect: "idempotent",
  annotations: { destructiveHint: false },
  output: z.object({ basket_id: z.string() }),
  async run(_input, ctx) {
    return { basket_id: await basket.create(ctx, { items: [] }) };
  },
});
