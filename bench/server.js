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
import { coldStart, inTurns, load, startHttp } from "./server/measure.js";
import { freePort, lacks, startDatabase } from "./store-support.js";

const { values: flags } = parseArgs({
  options: {
    rounds: { type: "string", default: "5" },
    seconds: { type: "string", default: "2" },
    chart: { type: "string" },
  },
});
/** The slower servers need this long to be compiled, and would else look twice as slow. */
const WARM_UP_SECONDS = 12;
/** With half as many turns to warm up, the writes stay below the memory store's cap. */
const TURNS = 30;
const CALLS_PER_TURN = 2000;

const scratch = mkdtempSync(join(tmpdir(), "server-bench-"));
process.on("exit", () => rmSync(scratch, { recursive: true, force: true }));
const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];
const builders = {
  ours: build.ours,
  textbook: build.textbook,
  "textbook/hoisted": build.hoisted,
  xmcp: build.xmcp,
  "mcp-framework": build.mcpFramework,
  "node:http": build.floor,
};

const caseOf = (name, era, kind, count, store) => ({ name, era, kind, count, store, samples: [] });
const cases = [];
const add = (names, ...workload) => cases.push(...names.map((name) => caseOf(name, ...workload)));
const modern = ["ours", "textbook", "textbook/hoisted", "xmcp"];
for (const count of [10, 100]) {
  add([...modern, "node:http"], "modern", "read", count);
  add([...modern, "mcp-framework"], "legacy", "read", count);
}
add(modern, "modern", "list", 100);
add(modern, "modern", "read with progress token", 10);
add([...modern, "mcp-framework"], "legacy", "read with progress token", 10);

/** Ours against itself. These lie too close together for rounds that are a minute apart. */
const own = (kind, count, store) => caseOf("ours", "modern", kind, count, store);
const pairs = { tools: [own("read", 10), own("read", 1000)] };
for (const store of ["memory", "sqlite", "redis", "postgres"].filter((kind) => !lacks(kind))) {
  pairs[store] = [own("read", 10, store), own("write", 10, store)];
}

const running = [];
const stopAll = () => Promise.all(running.splice(0).map((each) => each.stop()));
async function serve({ name, count, store }, label) {
  const folder = join(scratch, name.replace(":", "-"), label);
  const database = store && (await startDatabase(store));
  if (database) running.push(database);
  const port = await freePort();
  const built = await builders[name](folder, { count, port, store, storeUrl: database?.url });
  running.push(await startHttp(built, port));
  return running.at(-1);
}

async function measureRounds() {
  const servers = {};
  for (let round = 0; round <= Number(flags.rounds); round++) {
    for (const each of cases) {
      const server = (servers[each.name + each.count] ??= await serve(each, `${each.count}-tools`));
      // V8 shrinks the heap of an idle process, so every sample has a lead-in that does not count.
      await load(server, each, round === 0 ? WARM_UP_SECONDS : Number(flags.seconds));
      if (round > 0) each.samples.push(await load(server, each, Number(flags.seconds)));
    }
    console.error(`Round ${round} of ${flags.rounds} done.`);
  }
  await stopAll();
}

async function measurePair(label, sides) {
  for (const [index, side] of sides.entries()) side.server = await serve(side, `${label}-${index}`);
  await inTurns(sides, TURNS / 2, CALLS_PER_TURN);
  const measured = await inTurns(sides, TURNS, CALLS_PER_TURN);
  for (const [index, side] of sides.entries()) side.samples = measured[index];
  await stopAll();
}

try {
  console.error("Installing the rivals, building and warming up…");
  await execa(process.execPath, ["scripts/build.js"], { cwd: build.repository });
  await build.installRivals(scratch);
  await measureRounds();
  for (const [label, sides] of Object.entries(pairs)) await measurePair(label, sides);
} finally {
  await stopAll();
}
const starts = { ours: [], textbook: [] };
const stdio = {
  ours: await build.ours(join(scratch, "ours", "default"), {}),
  textbook: await build.textbook(join(scratch, "textbook", "stdio"), { count: 9, stdio: true }),
};
for (let round = 0; round < 5 * Number(flags.rounds); round++) {
  for (const name of Object.keys(stdio)) starts[name].push(await coldStart(stdio[name]));
}

const figure = ({ samples }, field) => median(samples.map((sample) => sample[field]));
const cpu = (...wanted) =>
  figure(
    cases.find(({ name, era, kind, count }) => [name, era, kind, count].join() === wanted.join()),
    "cpu",
  );
const table = (rows) =>
  console.table(
    rows.map((each) => ({
      server: each.store ? `${each.name}, ${each.store}` : each.name,
      request: `${each.era} ${each.kind}, ${each.count} tools`,
      "CPU µs": Math.round(figure(each, "cpu")),
      "per second": Math.round(figure(each, "perSecond")),
      "p99 ms": Number(figure(each, "p99").toFixed(1)),
    })),
  );
table(cases);
table(Object.values(pairs).flat());

const against = (rivals, ...workload) =>
  Math.min(...rivals.map((name) => cpu(name, ...workload))) / cpu("ours", ...workload);
const overFirst = ([first, second]) => figure(second, "cpu") / figure(first, "cpu");
const start = (name, field) => median(starts[name].map((sample) => sample[field]));
const everyRival = ["textbook", "textbook/hoisted", "xmcp", "mcp-framework"];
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
    [
      "legacy, 10 tools, with a progress token: the same",
      against(everyRival, "legacy", "read with progress token", 10),
      ">=",
      1.5,
    ],
    [
      "modern, 10 tools, with a progress token: the better of textbook and xmcp / ours",
      against(["textbook", "xmcp"], "modern", "read with progress token", 10),
      ">=",
      5,
    ],
    ["1,000 tools / 10 tools", overFirst(pairs.tools), "<=", 1.3],
    [
      "tools/list, 100 tools: textbook / ours",
      against(["textbook"], "modern", "list", 100),
      ">=",
      10,
    ],
    ["keyed write / read, memory store", overFirst(pairs.memory), "<=", 1.5],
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
  const shown = cases.filter(({ kind }) => kind === "read");
  const groups = {};
  for (const each of shown)
    (groups[`${each.era}, ${each.count} tools`] ??= []).push([each.name, figure(each, "cpu")]);
  writeFileSync(flags.chart, chart(groups));
}
