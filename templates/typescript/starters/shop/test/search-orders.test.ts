import { describe, expect, it } from "vitest";
import { eras, testClient } from "../src/runtime/testing.js";
import { placedOrder } from "./shop.js";

describe.each(eras)("search_orders (%s)", (era) => {
  it("pages and filters", async () => {
    const client = await testClient({ era });
    for (let count = 0; count < 3; count++) await placedOrder(client);

    const first = await client.call("search_orders", { limit: 2 });
    expect(first.orders).toHaveLength(2);
    const second = await client.call("search_orders", { limit: 2, cursor: first.next_cursor });
    expect(second.orders).toHaveLength(1);
    expect(second.next_cursor).toBeUndefined();
    expect(await client.call("search_orders", { status: "shipped" })).toEqual({ orders: [] });
  });
});
