import { z } from "zod";
import { defineTool } from "../runtime/index.js";
import { orderKey, type Order } from "../shop.js";

/** Clients take about 40,000 characters. A larger export belongs in a file, behind a link. */
const MAX_ROWS = 500;

export const exportOrders = defineTool({
  name: "export_orders",
  description: `Count all your orders, and export the first ${MAX_ROWS} as CSV.`,
  effect: "read",
  longRunning: true,
  output: z.object({ count: z.int(), csv: z.string() }),
  async run(_input, ctx) {
    const rows: string[] = [];
    let count = 0;
    let cursor: string | undefined;
    do {
      ctx.signal.throwIfAborted();
      const page = await ctx.store.list<Order>({ prefix: orderKey(""), cursor, limit: 1000 });
      for (const { value } of page.entries) {
        if (count++ < MAX_ROWS) {
          rows.push(`${value.order_id},${value.status},${value.items.length}`);
        }
      }
      ctx.progress(count, undefined, "Reading orders");
      cursor = page.cursor;
    } while (cursor);
    return { count, csv: ["order_id,status,items", ...rows].join("\n") };
  },
});
