import { describe, expect, it } from "vitest";
import { eras, testClient } from "../src/runtime/testing.js";
import { placedOrder, tea } from "./shop.js";

describe.each(eras)("reorder (%s)", (era) => {
  it("orders the same items once for one key", async () => {
    const client = await testClient({ era });
    const args = { order_id: await placedOrder(client), idempotency_key: "one-click" };
    const first = await client.call("reorder", args);
    expect(await client.call("reorder", args)).toEqual(first);
    const { orders } = await client.call("search_orders");
    expect(orders).toMatchObject([{ items: [tea] }, { items: [tea] }]);
  });
});
