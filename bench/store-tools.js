// Copied to src/tools/ of the project that store.js measures.
import { hash } from "node:crypto";
import { z } from "zod";
import { defineTool, ToolError } from "../runtime/index.js";

const input = z.object({ n: z.int(), count: z.int().default(1), rehearse: z.boolean().optional() });
const tool = (name, effect, run) => defineTool({ name, description: name, effect, input, run });

// Scattered keys with a day to live, like the records of calls.
const keyOf = (n) => hash("sha256", `${n}`, "base64url");
const valueOf = (n) => ({ n, text: "x".repeat(100) });

export const put = tool("put", "rerunnable", async ({ n, count, rehearse }, ctx) => {
  for (let each = n; each < n + count; each++) {
    await ctx.store.set(keyOf(each), valueOf(each), { ttlSeconds: 86_400 });
  }
  if (rehearse) throw new ToolError("Nothing is kept.");
});

export const get = tool("get", "read", async ({ n }, ctx) => (await ctx.store.get(keyOf(n))).n);

export const list = tool("list", "read", async ({ n }, ctx) => {
  const { entries } = await ctx.store.list({ prefix: keyOf(n)[0], limit: 5 });
  return entries.length;
});
