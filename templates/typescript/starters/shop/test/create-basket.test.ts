import { describe, expect, it } from "vitest";
import { eras, testClient } from "../src/runtime/testing.js";

describe.each(eras)("create_basket (%s)", (era) => {
  it("gives a new basket each time", async () => {
    const client = await testClient({ era });
    const first = await client.call("create_basket");
    const second = await client.call("create_basket");
    expect(first.basket_id).not.toBe(second.basket_id);
  });
});
