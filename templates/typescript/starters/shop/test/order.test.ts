import { describe, expect, it } from "vitest";
import { eras, testClient } from "../src/runtime/testing.js";
import { placedOrder } from "./shop.js";

describe.each(eras)("order resource (%s)", (era) => {
  it("reads an order and completes its id", async () => {
    const client = await testClient({ era });
    const orderId = await placedOrder(client);

    const { contents } = await client.readResource({ uri: `shop://orders/${orderId}` });
    expect(contents[0]).toMatchObject({ text: expect.stringContaining('"status":"pending"') });
    const { completion } = await client.complete({
      ref: { type: "ref/resource", uri: "shop://orders/{order_id}" },
      argument: { name: "order_id", value: orderId.slice(0, 4) },
    });
    expect(completion.values).toEqual([orderId]);
  });
});
