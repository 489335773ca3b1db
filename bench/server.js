// npm run bench [-- --rounds N --seconds N --chart FILE]
//
// A generated server against its rivals, in interleaved rounds on loopback. Run it on an idle machine.
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { execa } from "execa";
import { chart } from "./server/chart.js";
import * as build from "./server/contenders.js";
import { coldStart, load, startHttp } from "./server/measure.js";
import { freePort, lacks, startDatabase } from "./store-support.js";

const { values: flags } = parseArgs({
  options: {
    rounds: { type: "string", default: "5" },
    seconds: { type: "string", default: "1" },
    chart: { type: "string" },
  },
});
const WARM_UP_SECONDS = 4;
/** Keeps a write's records below the memory store's cap. */
const MAX_WRITES = 60_000 / (Number(flags.rounds) + 1);

const scratch = mkdtempSync(join(tmpdir(), "server-bench-"));
process.on("exit", () => rmSync(scratch, { recursive: true, force: true }));
const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];
const builders = {
  ours: build.ours,
  textbook: build.textbook,
  xmcp: build.xmcp,
  "mcp-framework": build.mcpFramework,
  "node:http": build.floor,
};

const cases = [];
const add = (names, era, kind, count, store) =>
  cases.push(...names.map((name) => ({ name, era, kind, count, store, samples: [] })));
for (const count of [10, 100]) {
  add(["ours", "textbook", "xmcp", "node:http"], "modern", "read", count);
  add(["ours", "textbook", "xmcp", "mcp-framework"], "legacy", "read", count);
}
add(["ours"], "modern", "read", 1000);
add(["ours", "textbook", "xmcp"], "modern", "list", 100);
add(["ours"], "modern", "write", 10);
for (const store of ["sqlite", "redis", "postgres"].filter((kind) => !lacks(kind))) {
  for (const kind of ["read", "write"]) add(["ours"], "modern", kind, 10, store);
}

const servers = new Map();
const databases = [];
async function serverFor({ name, count, store }) {
  const folder = join(scratch, name.replace(":", "-"), `${count}-${store ?? "tools"}`);
  if (!servers.has(folder)) {
    const database = store && (await startDatabase(store));
    if (database) databases.push(database);
    const port = await freePort();
    const built = await builders[name](folder, { count, port, store, storeUrl: database?.url });
    servers.set(folder, await startHttp(built, port));
  }
  return servers.get(folder);
}

const starts = { ours: [], textbook: [] };
try {
  console.error("Installing the rivals, building and warming up…");
  await execa(process.execPath, ["scripts/build.js"], { cwd: build.repository });
  await build.installRivals(scratch);
  for (let round = 0; round <= Number(flags.rounds); round++) {
    for (const each of cases) {
      const seconds = round === 0 ? WARM_UP_SECONDS : Number(flags.seconds);
      const sample = await load(
        await serverFor(each),
        each,
        seconds,
        each.kind === "write" ? MAX_WRITES : Infinity,
      );
      if (round > 0) each.samples.push(sample);
    }
    console.error(`Round ${round} of ${flags.rounds} done.`);
  }
} finally {
  await Promise.all([...servers.values(), ...databases].map((each) => each.stop()));
}
const stdio = {
  ours: await build.ours(join(scratch, "ours", "default"), {}),
  textbook: await build.textbook(join(scratch, "textbook", "stdio"), { count: 9, stdio: true }),
};
for (let round = 0; round < 3 * Number(flags.rounds); round++) {
  for (const name of Object.keys(stdio)) starts[name].push(await coldStart(stdio[name]));
}

const figure = ({ samples }, field) => median(samples.map((sample) => sample[field]));
const cpu = (name, era, kind, count, store) =>
  figure(
    cases.find(
      (each) =>
        [each.name, each.era, each.kind, each.count, each.store].join() ===
        [name, era, kind, count, store].join(),
    ),
    "cpu",
  );
console.table(
  cases.map((each) => ({
    server: each.store ? `${each.name}, ${each.store}` : each.name,
    request: `${each.era} ${each.kind}, ${each.count} tools`,
    "CPU µs": Math.round(figure(each, "cpu")),
    "per second": Math.round(figure(each, "perSecond")),
    "p99 ms": Number(figure(each, "p99").toFixed(1)),
  })),
);

const against = (rivals, ...workload) =>
  Math.min(...rivals.map((name) => cpu(name, ...workload))) / cpu("ours", ...workload);
const overRead = (...workload) =>
  cpu("ours", "modern", ...workload) / cpu("ours", "modern", "read", 10);
const start = (name, field) => median(starts[name].map((sample) => sample[field]));
const everyRival = ["textbook", "xmcp", "mcp-framework"];
console.table(
  [
    [
      "modern, 10 tools: the better of textbook and xmcp / ours",
      against(["textbook", "xmcp"], "modern", "read", 10),
      ">=",
      5,
    ],
    ["modern, 100 tools: the same", against(["textbook", "xmcp"], "modern", "read", 100), ">=", 25],
    ["legacy, 10 tools: best rival / ours", against(everyRival, "legacy", "read", 10), ">=", 1.5],
    ["legacy, 100 tools: the same", against(everyRival, "legacy", "read", 100), ">=", 1.5],
    ["1,000 tools / 10 tools", overRead("read", 1000), "<=", 1.3],
    [
      "tools/list, 100 tools: textbook / ours",
      against(["textbook"], "modern", "list", 100),
      ">=",
      10,
    ],
    ["keyed write / read, memory store", overRead("write", 10), "<=", 1.5],
    ["stdio start: ours / textbook", start("ours", "ms") / start("textbook", "ms"), "<=", 1],
    ["stdio peak memory, MB", start("ours", "megabytes"), "<=", 90],
  ].map(([measure, value, side, target]) => ({
    measure,
    value: Number(value.toFixed(2)),
    target: `${side} ${target}`,
    met: side === ">=" ? value >= target : value <= target,
  })),
);
for (const name of Object.keys(starts)) {
  console.log(
    `stdio start, ${name}: ${start(name, "ms").toFixed(0)} ms, ${start(name, "megabytes").toFixed(0)} MB`,
  );
}

if (flags.chart) {
  const shown = cases.filter(({ kind, count, store }) => kind === "read" && count < 1000 && !store);
  const groups = {};
  for (const each of shown)
    (groups[`${each.era}, ${each.count} tools`] ??= []).push([each.name, figure(each, "cpu")]);
  writeFileSync(flags.chart, chart(groups));
}
