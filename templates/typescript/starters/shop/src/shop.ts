// What the shop's tools share. `mcp-gen remove shop` takes the whole example out.
import { z } from "zod";
import { defineHandle, ToolError, type Context } from "./runtime/index.js";

export const itemSchema = z.object({
  sku: z.string().min(1).max(200).describe("The product's code"),
  quantity: z.int().min(1).max(10_000).describe("How many"),
});

export const statusSchema = z.enum(["pending", "shipped", "cancelled"]);

export const orderIdSchema = z.string().max(64).describe("From place_order or search_orders");

export const orderSchema = z.object({
  order_id: z.string(),
  status: statusSchema,
  items: z.array(itemSchema),
});

export type Order = z.output<typeof orderSchema>;

export const basket = defineHandle({
  name: "basket",
  schema: z.object({ items: z.array(itemSchema), order_id: z.string().optional() }),
  idleSeconds: 24 * 60 * 60,
  createdBy: "create_basket",
});

export function orderKey(orderId: string): string {
  return `order/${orderId}`;
}

/** `ctx.store` holds the caller's records only, so someone else's order is simply not found. */
export async function findOrder(ctx: Context, orderId: string): Promise<Order> {
  const order = await ctx.store.get<Order>(orderKey(orderId));
  if (!order) throw new ToolError("No such order. Find its id with search_orders.");
  return order;
}
