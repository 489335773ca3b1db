// The probe tools of ../README.md. The test copies this file to a generated project's src/tools.
import { z } from "zod";
import { defineTool, image, reply, ToolError } from "../runtime/index.js";

const input = z.object({
  id: z.string(),
  amount: z.int().optional(),
  note: z.string().optional(),
  lines: z.array(z.object({ quantity: z.int() })).optional(),
});
const output = z.object({ n: z.int(), text: z.string().optional() });

const steps = {
  get: ({ key }, ctx) => ctx.store.get(key),
  set: ({ key, number }, ctx) => ctx.store.set(key, number),
  add: ({ key }, ctx) => ctx.store.update(key, (total = 0) => total + 1),
  list: async ({ key }, ctx) =>
    (await ctx.store.list({ prefix: key })).entries.map((entry) => entry.key),
  progress: ({ number }, ctx) => ctx.progress(number),
  print: ({ text }) => console.log(text),
  stopped: (_order, ctx) => ctx.signal.aborted,
  ask: async ({ text }, ctx) => (await ctx.ask(text, z.object({ n: z.int() })))?.n,
};

async function report(fields) {
  const init = { method: "POST", body: JSON.stringify(fields) };
  return (await fetch(process.env.PROBE_URL, init)).json();
}

async function obey(given, ctx) {
  let order = await report({ input: given, user: ctx.user, key: ctx.idempotencyKey });
  while (order.do in steps) {
    order = await report({ run: order.run, value: await steps[order.do](order, ctx) });
  }
  if (order.do === "refuse") throw new ToolError(order.text);
  if (order.do === "crash") throw new Error(order.text);
  return { n: order.number, text: order.text };
}

const probe = (name, effect, more) =>
  defineTool({ name, description: "A probe.", effect, input, output, run: obey, ...more });

export const probeRead = probe("probe_read", "read");
export const probeIdempotent = probe("probe_idempotent", "idempotent");
export const probeRerunnable = probe("probe_rerunnable", "rerunnable");
export const probeWrite = probe("probe_write", "write");
export const probeBrief = probe("probe_brief", "write", { timeoutSeconds: 0.5 });
export const probeScoped = probe("probe_scoped", "read", { scopes: ["probe:use"] });
export const probeLimited = probe("probe_limited", "read", { rateLimit: 4 });
export const probeConfirm = probe("probe_confirm", "write", { confirm: () => "Go ahead?" });
export const probeReadTask = probe("probe_read_task", "read", { longRunning: true });
export const probeWriteTask = probe("probe_write_task", "write", { longRunning: true });

export const probeText = probe("probe_text", "read", {
  output: undefined,
  run: async (given, ctx) => (await obey(given, ctx)).text,
});

export const probeMedia = probe("probe_media", "write", {
  media: true,
  run: async (given, ctx) =>
    reply({ output: await obey(given, ctx), content: [image(Buffer.from("png"), "image/png")] }),
});
