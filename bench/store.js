// node bench/store.js [RECORDS] [STORE...] [--write]
//
// The median time of a tool call over HTTP with a million records in the store, against a
// thousand. All belong to the calling user. Two servers, each with a database of its own, take
// turns call by call, so that noise hits both alike. Exits with 1 if a ratio is above 1.3.
import { randomUUID } from "node:crypto";
import { appendFileSync, copyFileSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { args as given, recordResult } from "./docs-page.js";
import { buildServer, call, lacks, output, Replica, startDatabase } from "./store-support.js";
import { median } from "./support.js";

const [records = 1_000_000, ...named] = given;
const kinds = named.length > 0 ? named : ["memory", "sqlite", "redis", "postgres"];
const SIZES = [1000, Number(records)];
const WARM_UP = 2000;
/** Few, since each keyed call leaves a record, in the small store too. */
const SAMPLES = 400;

function addTools(root) {
  copyFileSync(new URL("store-tools.js", import.meta.url), join(root, "src/tools/bench.ts"));
  appendFileSync(join(root, "src/tools/index.ts"), 'export * from "./bench.js";\n');
  // A million records are past the memory store's cap.
  const memory = join(root, "src/runtime/store/memory.ts");
  writeFileSync(memory, readFileSync(memory, "utf8").replace("64 * 1024 * 1024", "Infinity"));
}

const keyed = (args) => ({ ...args, idempotency_key: randomUUID() });

async function measure(servers, tool) {
  const times = servers.map(() => []);
  for (let round = -WARM_UP; round < SAMPLES; round++) {
    for (const index of round % 2 ? [0, 1] : [1, 0]) {
      const n = Math.floor(Math.random() * SIZES[index]);
      const args = tool === "put" ? keyed({ n, rehearse: round < 0 }) : { n };
      const start = performance.now();
      await (args.rehearse ? call : output)(servers[index], tool, args);
      if (round >= 0) times[index].push(performance.now() - start);
    }
  }
  return times.map(median);
}

let worst = 0;
console.log(
  `| Store | Call | ms at ${SIZES[0]} | ms at ${SIZES[1]} | Ratio |\n|---|---|---|---|---|`,
);
for (const kind of kinds.filter((kind) => !lacks(kind))) {
  const entry = await buildServer(kind, addTools);
  const databases = [await startDatabase(kind), await startDatabase(kind)];
  const servers = databases.map(
    ({ url }) => new Replica([process.execPath, entry, "http"], { MCP_STORE_URL: url }),
  );
  try {
    for (const [index, server] of servers.entries()) {
      await server.start();
      for (let n = 0; n < SIZES[index]; n += 1000) {
        await output(server, "put", keyed({ n, count: 1000 }));
      }
    }
    for (const [tool, label] of Object.entries({ get: "read", list: "list", put: "keyed write" })) {
      const [small, large] = await measure(servers, tool);
      const figures = [small, large, large / small].map((figure) => figure.toFixed(2));
      console.log(`| ${[kind, label, ...figures].join(" | ")} |`);
      worst = Math.max(worst, large / small);
    }
  } finally {
    for (const part of [...servers, ...databases]) await part.stop();
  }
}
recordResult("store.js", `${worst.toFixed(2)}×`);
if (worst > 1.3) process.exitCode = 1;
