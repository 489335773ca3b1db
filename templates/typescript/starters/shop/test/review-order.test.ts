import { describe, expect, it } from "vitest";
import { eras, testClient } from "../src/runtime/testing.js";
import { placedOrder } from "./shop.js";

describe.each(eras)("review_order prompt (%s)", (era) => {
  it("includes the order", async () => {
    const client = await testClient({ era });
    const order_id = await placedOrder(client);
    const { messages } = await client.getPrompt({ name: "review_order", arguments: { order_id } });
    expect(messages[0]?.content).toMatchObject({ text: expect.stringContaining(order_id) });
  });
});
