// The test copies this file to a generated project's src/tools.
import { z } from "zod";
import { defineTool } from "../runtime/index.js";

const tool = (name, effect, input, run, more = {}) =>
  defineTool({ name, description: "A probe.", effect, input: z.object(input), run, ...more });

const large = ({ lead, unit, count }) => lead + unit.repeat(count);
const shape = { lead: z.string(), unit: z.string(), count: z.int() };

export const keep = tool(
  "keep",
  "idempotent",
  { key: z.string(), ttlSeconds: z.number().optional(), ...shape },
  async ({ key, ttlSeconds, ...value }, ctx) => {
    await ctx.store.set(key, large(value), { ttlSeconds });
    return "kept";
  },
);

export const holds = tool("holds", "read", { key: z.string(), ...shape }, async (input, ctx) => {
  const { entries } = await ctx.store.list({ prefix: input.key });
  const found = [await ctx.store.get(input.key), ...entries.map(({ value }) => value)];
  return JSON.stringify(found.map((value) => value === large(input)));
});

export const drop = tool("drop", "idempotent", { key: z.string() }, async ({ key }, ctx) => {
  await ctx.store.delete(key);
  return "dropped";
});

export const later = tool(
  "later",
  "write",
  {},
  async (_input, ctx) => {
    await new Promise((resolve) => setTimeout(resolve, 500));
    ctx.log.info({ place: globalThis.place.getStore() }, "later ran");
    return "done";
  },
  { longRunning: true },
);

export const fill = tool("fill", "idempotent", { count: z.int() }, async ({ count }, ctx) => {
  for (let index = 0; index < count; index++)
    await ctx.store.set(`k${index}`, 1, { ttlSeconds: 1 });
  return "filled";
});

export const leak = tool("leak", "read", {}, async (_input, ctx) => {
  ctx.log.warn({ url: "postgres://me:pa55word@db/x", own: process.env.BILLING_SECRET }, "leaked");
  void Promise.reject(new Error(`stray ${process.env.BILLING_SECRET}`));
  return "logged";
});

export const whoami = tool("whoami", "read", {}, async (_input, ctx) =>
  JSON.stringify({
    user: ctx.user,
    claims: ctx.auth.claims,
    isAdmin: ctx.auth.has("admin"),
    headers: [...ctx.request.headers.keys()],
    greeting: await ctx.services.greeting(),
    hasProviderToken: await ctx.providerToken().then(Boolean, () => false),
  }),
);
