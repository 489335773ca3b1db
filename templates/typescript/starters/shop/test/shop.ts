import { randomUUID } from "node:crypto";
import type { TestClient } from "../src/runtime/testing.js";

export const tea = { sku: "tea", quantity: 2 };

export async function filledBasket(client: TestClient): Promise<string> {
  const { basket_id } = await client.call("create_basket");
  await client.call("add_item", { basket_id, ...tea, idempotency_key: randomUUID() });
  return basket_id;
}

export async function placedOrder(client: TestClient): Promise<string> {
  const args = { basket_id: await filledBasket(client), idempotency_key: randomUUID() };
  return (await client.call("place_order", args)).order_id;
}
