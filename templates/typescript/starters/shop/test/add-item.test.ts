import { describe, expect, it } from "vitest";
import { eras, testClient } from "../src/runtime/testing.js";
import { filledBasket, tea } from "./shop.js";

describe.each(eras)("add_item (%s)", (era) => {
  it("adds an item once, however often the call is retried", async () => {
    const client = await testClient({ era });
    const milk = { sku: "milk", quantity: 1 };
    const args = { basket_id: await filledBasket(client), ...milk, idempotency_key: "add-milk" };
    await client.call("add_item", args);
    expect(await client.call("add_item", args)).toEqual({ item_count: 2, items: [tea, milk] });
  });

  it("does not know someone else's basket", async () => {
    const owner = await testClient({ era, user: "owner" });
    const other = await testClient({ era, user: "other", store: owner.store });
    const args = { basket_id: await filledBasket(owner), ...tea, idempotency_key: "not-mine" };
    await expect(other.call("add_item", args)).rejects.toThrow("Unknown or expired basket");
  });
});
