import { describe, expect, it } from "vitest";
import { eras, testClient } from "../src/runtime/testing.js";
import { placedOrder, tea } from "./shop.js";

describe.each(eras)("get_order (%s)", (era) => {
  it("shows an order to its owner only", async () => {
    const owner = await testClient({ era, user: "owner" });
    const other = await testClient({ era, user: "other", store: owner.store });
    const order_id = await placedOrder(owner);
    const order = await owner.call("get_order", { order_id });
    expect(order).toEqual({ order_id, status: "pending", items: [tea] });
    await expect(other.call("get_order", { order_id })).rejects.toThrow("No such order");
  });
});
