import { describe, expect, it } from "vitest";
import { eras, testClient } from "../src/runtime/testing.js";
import { filledBasket } from "./shop.js";

describe.each(eras)("place_order (%s)", (era) => {
  it("makes one order when it is sent twice with one key", async () => {
    const client = await testClient({ era });
    const args = { basket_id: await filledBasket(client), idempotency_key: "first-key" };
    const first = await client.call("place_order", args);
    expect(await client.call("place_order", args)).toEqual(first);
    expect((await client.call("search_orders")).orders).toHaveLength(1);
  });

  it("names the order that a basket already became", async () => {
    const client = await testClient({ era });
    const basket_id = await filledBasket(client);
    const first = await client.call("place_order", { basket_id, idempotency_key: "first-key" });
    const again = client.call("place_order", { basket_id, idempotency_key: "second-key" });
    await expect(again).rejects.toThrow(first.order_id);
  });

  it("refuses an empty basket", async () => {
    const client = await testClient({ era });
    const { basket_id } = await client.call("create_basket");
    const placed = client.call("place_order", { basket_id, idempotency_key: "first-key" });
    await expect(placed).rejects.toThrow("empty");
  });
});
