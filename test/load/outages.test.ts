// What goes on working while the store takes no writes.
import { expect, onTestFinished, test, vi } from "vitest";
import { StoreFull } from "../../templates/typescript/project/src/runtime/store/store.js";
import { defineHandle, replica, textOf, tool, z } from "../runtime/support.js";

test("a handle can be read although its life cannot be prolonged", async () => {
  const note = defineHandle({
    name: "note",
    schema: z.string(),
    idleSeconds: 1000,
    createdBy: "a",
  });
  let id;
  const { call, store } = await replica({
    tools: [
      tool("idempotent", async (_, ctx) => (id = await note.create(ctx, "kept")), { name: "a" }),
      tool("read", (_, ctx) => note.get(ctx, id)),
    ],
  });
  await call({}, { name: "a" });
  onTestFinished(() => void vi.useRealTimers());
  vi.setSystemTime(Date.now() + 500_000);
  const commit = vi.spyOn(store, "commit").mockRejectedValue(new StoreFull("The disk is full."));
  expect(textOf(await call())).toBe("kept");
  expect(commit).toHaveBeenCalledOnce();
});
