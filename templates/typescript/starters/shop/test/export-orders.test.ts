import { describe, expect, it } from "vitest";
import { eras, testClient } from "../src/runtime/testing.js";
import { placedOrder } from "./shop.js";

describe.each(eras)("export_orders (%s)", (era) => {
  it("gives the orders as CSV", async () => {
    const client = await testClient({ era });
    const order_id = await placedOrder(client);
    expect(await client.call("export_orders")).toEqual({
      status: "completed",
      result: { count: 1, csv: `order_id,status,items\n${order_id},pending,1` },
    });
  });
});
