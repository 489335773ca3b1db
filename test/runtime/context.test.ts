import { expect, it } from "vitest";
import { testClient, tool } from "./support.js";

it("gives each user's ctx, and a copy of it, that user's records", async () => {
  const tools = [
    tool("idempotent", (_, ctx) => {
      const copy = { ...ctx };
      return copy.store.update("seen", (seen = "") => seen + copy.user);
    }),
  ];
  const ann = await testClient({ tools, user: "ann" });
  const bo = await testClient({ tools, user: "bo", store: ann.store });

  expect(await ann.call("work")).toBe("ann");
  expect(await bo.call("work")).toBe("bo");
  expect(await ann.call("work")).toBe("annann");
});
