// node bench/soak.js [CALLS] [STORE] [--write]
//
// A generated server's heap, after a full collection, over 200,000 mixed calls on HTTP in both
// eras. Exits with 1 if it ends more than 10% from where it stood after warm-up. The store is
// SQLite unless named: the memory store's records are on the heap, and meant to stay for a day.
import { randomUUID } from "node:crypto";
import { args as given, recordResult } from "./docs-page.js";
import {
  buildServer,
  call,
  inParallel,
  output,
  Replica,
  rpc,
  startDatabase,
} from "./store-support.js";

const [calls = 200_000, kind = "sqlite"] = given;
const STEPS = 10;

const database = await startDatabase(kind);
const env = { MCP_STORE_URL: database.url, NODE_OPTIONS: "--expose-gc --max-old-space-size=256" };
const server = new Replica([process.execPath, await buildServer(kind), "http"], env);
const keyed = (args) => ({ ...args, idempotency_key: randomUUID() });

async function refused(reply) {
  const { error, result } = await reply;
  if (!error && !result.isError) throw new Error(`Not refused: ${JSON.stringify(result)}`);
}

/** Ten tool calls, and one other request. */
async function visit(index) {
  const as = { era: index % 2 ? "modern" : "legacy", user: index % 3 ? "ann" : "bo" };
  const { basket_id } = await output(server, "create_basket", {}, as);
  const item = keyed({ basket_id, sku: `sku-${index}`, quantity: 1 });
  await output(server, "add_item", item, as);
  await output(server, "add_item", item, as);
  const { order_id } = await output(server, "place_order", keyed({ basket_id }), as);
  await output(server, "get_order", { order_id }, { ...as, meta: { progressToken: index } });
  await output(server, "search_orders", { limit: 3 }, as);
  await refused(rpc(server, "tools/call", { name: "get_order", arguments: { order_id: 1 } }, as));
  await refused(rpc(server, "tools/call", { name: `no_tool_${index}` }, as));
  // This user has no orders, so the task stays as short as it began.
  const exporting = { era: index % 4 ? as.era : "tasks", user: "cy" };
  const exported = await call(server, "export_orders", {}, exporting);
  if (exported.isError) throw new Error(exported.content[0].text);
  // A client that leaves before its answer.
  await call(server, "silent", { ms: 30 }, { ...as, signal: AbortSignal.timeout(15) }).catch(
    () => {},
  );
  if (index % 2) await rpc(server, "tools/list", {}, as);
  else await rpc(server, "resources/read", { uri: `shop://orders/${order_id}` }, as);
}

async function step(label) {
  await inParallel(calls / STEPS / 10, 16, visit);
  const { heapUsed, rss } = JSON.parse(await output(server, "heap", {}));
  console.log(`| ${label} | ${(heapUsed / 1e6).toFixed(2)} | ${(rss / 1e6).toFixed(0)} |`);
  return heapUsed;
}

try {
  await server.start();
  console.log(`| Calls on ${kind} | Heap, MB | Resident, MB |\n|---|---|---|`);
  const warm = await step(`warm-up of ${calls / STEPS}`);
  let last;
  for (let done = 1; done <= STEPS; done++) last = await step((done * calls) / STEPS);
  console.log(
    `\nThe heap ended at ${((100 * last) / warm).toFixed(1)}% of its size after warm-up.`,
  );
  recordResult("soak.js", `${((100 * last) / warm).toFixed(0)}%`);
  if (server.problems.length > 0) console.log(server.problems.slice(0, 5).join("\n"));
  if (Math.abs(last / warm - 1) > 0.1 || server.problems.length > 0) process.exitCode = 1;
} finally {
  await server.stop();
  await database.stop();
}
