import { describe, expect, it } from "vitest";
import { eras, testClient } from "../src/runtime/testing.js";

describe.each(eras)("hello (%s)", (era) => {
  it("greets by name", async () => {
    const client = await testClient({ era });
    expect(await client.call("hello", { name: "Ada" })).toEqual({ greeting: "Hello, Ada!" });
  });
});
