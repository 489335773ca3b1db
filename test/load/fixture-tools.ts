// Copied into a generated project's src/tools.
import { z } from "zod";
import { defineTool, image, reply } from "../runtime/index.js";

const description = "For the tests.";

const HUGE = {
  text: () => "x".repeat(100e6),
  field: () => ({ document: { body: "é€".repeat(50e6) } }),
  rows: () => Array(1e6).fill({ note: "x".repeat(100) }),
  bytes: () => Buffer.alloc(100e6),
  numbers: () => Array(15e6).fill(123_456),
};

export const storeHuge = defineTool({
  name: "store_huge",
  description,
  effect: "idempotent",
  input: z.object({ shape: z.enum(Object.keys(HUGE)) }),
  run: ({ shape }, ctx) => ctx.store.set("huge", HUGE[shape]()),
});

export const returnHuge = defineTool({
  ...storeHuge,
  name: "return_huge",
  effect: "read",
  run: ({ shape }) => HUGE[shape](),
});

export const put = defineTool({
  name: "put",
  description,
  effect: "idempotent",
  input: z.object({ key: z.string(), chars: z.int() }),
  run: ({ key, chars }, ctx) => ctx.store.set(key, "x".repeat(chars)),
});

export const sizeOf = defineTool({
  name: "size_of",
  description,
  effect: "read",
  input: z.object({ key: z.string() }),
  run: async ({ key }, ctx) => `${(await ctx.store.get(key)).length} characters`,
});

const waiting = [];

/** Once `crowd` calls are waiting they return one after another, as when the API behind a tool comes back. */
export const picture = defineTool({
  name: "picture",
  description,
  effect: "read",
  input: z.object({ crowd: z.int() }),
  async run({ crowd }, ctx) {
    ctx.progress(1);
    await new Promise((resolve) => {
      if (waiting.push(resolve) === crowd) waiting.shift()();
    });
    setTimeout(() => waiting.shift()?.());
    return reply({ content: [image(Buffer.alloc(6_000_000), "image/png")] });
  },
});
