import { describe, expect, it } from "vitest";
import { eras, testClient } from "../src/runtime/testing.js";
import { placedOrder } from "./shop.js";

describe.each(eras)("cancel_order (%s)", (era) => {
  it("cancels when the user accepts", async () => {
    const client = await testClient({ era, answer: () => ({ action: "accept", content: {} }) });
    const args = { order_id: await placedOrder(client), idempotency_key: "cancel-it" };
    expect(await client.call("cancel_order", args)).toMatchObject({ status: "cancelled" });
  });

  it("leaves the order when the user declines", async () => {
    const client = await testClient({ era, answer: () => ({ action: "decline" }) });
    const order_id = await placedOrder(client);
    const cancelled = client.call("cancel_order", { order_id, idempotency_key: "cancel-it" });
    await expect(cancelled).rejects.toThrow("did not confirm");
    expect(await client.call("get_order", { order_id })).toMatchObject({ status: "pending" });
  });
});
