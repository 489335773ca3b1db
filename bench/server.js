// A generated server against its rivals, on loopback. Run it on an idle machine.
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { cpus, tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { execa } from "execa";
import { recordTables } from "./docs-page.js";
import { chart } from "./server/chart.js";

import { coldStart, load, startHttp } from "./server/measure.js";
import { BUILDERS, ERAS, PARTS, RIVALS } from "./server/plan.js";
import { profile } from "./server/profile.js";
import { describe, tablesOf } from "./server/tables.js";
import { freePort, lacks, startDatabase } from "./store-support.js";
import { median, repository } from "./support.js";

const ALL_PARTS = [...Object.keys(PARTS), "start"];
const HELP = `npm run bench -- [options]

  --only PARTS      some of ${ALL_PARTS}
  --servers NAMES   some of ${Object.keys(BUILDERS)}
  --turns N         half-second turns of each case, and starts of each server (7)
  --baseline DIR    also measure what another built checkout generates
  --profile         print where ours spends its time, in each case
  --write           update the tables and the chart of docs/performance.md`;
const TURN_SECONDS = 0.5;
/** The default project's tools, which the textbook server matches in number. */
const STDIO_TOOLS = 9;

const { values: flags } = parseArgs({
  options: {
    only: { type: "string", default: ALL_PARTS.join() },
    servers: { type: "string", default: Object.keys(BUILDERS).join() },
    turns: { type: "string", default: "7" },
    baseline: { type: "string" },
    profile: { type: "boolean" },
    write: { type: "boolean" },
    help: { type: "boolean" },
  },
});
const parts = flags.only.split(",");
const servers = flags.servers.split(",").filter((name) => name !== "baseline" || flags.baseline);
const turns = Number(flags.turns);
const isValid =
  parts.every((part) => ALL_PARTS.includes(part)) &&
  servers.every((name) => name in BUILDERS) &&
  turns >= 1;
if (flags.help || !isValid) {
  console.log(HELP);
  process.exit(isValid ? 0 : 2);
}

if (flags.write && Object.keys(RIVALS).some((name) => !servers.includes(name))) {
  console.error("--write needs every rival, or the best one could be missing. Drop --servers.");
  process.exit(2);
}

const scratch = mkdtempSync(join(tmpdir(), "server-bench-"));
process.on("exit", () => rmSync(scratch, { recursive: true, force: true }));
let folders = 0;

function build(name, options) {
  const checkout = name === "baseline" ? resolve(flags.baseline) : undefined;
  return BUILDERS[name](join(scratch, `server-${++folders}`), { ...options, checkout });
}

/** The median of each field. */
function medians(samples) {
  const of = (field) => median(samples.map((sample) => sample[field]));
  return Object.fromEntries(Object.keys(samples[0]).map((field) => [field, of(field)]));
}

async function measurePart({ warmUp, cases }) {
  const running = [];
  async function start({ name, count, store }) {
    const database = store && (await startDatabase(store));
    if (database) running.push(database);
    const port = await freePort();
    const built = await build(name, { count, port, store, storeUrl: database?.url });
    running.push(await startHttp(built, port));
    return running.at(-1);
  }
  try {
    const started = {};
    const sides = [];
    for (const measured of cases.filter(({ name }) => servers.includes(name))) {
      const server = (started[measured.name + measured.count] ??= await start(measured));
      sides.push({ measured, server, samples: [] });
    }
    for (const { server, measured } of sides) await load(server, measured, { seconds: warmUp });
    for (let turn = 0; turn < turns; turn++) {
      for (const { server, measured, samples } of turn % 2 ? sides.toReversed() : sides) {
        samples.push(await load(server, measured, { seconds: TURN_SECONDS }));
      }
    }
    for (const { server, measured } of flags.profile ? sides : []) {
      if (measured.name !== "ours" || measured.withoutToken) continue;
      console.error(`\n${describe(measured)}\n${await profile(server, measured, 3)}`);
    }
    return sides.map(({ measured, samples }) => ({ measured, ...medians(samples) }));
  } finally {
    for (const each of running.reverse()) await each.stop();
  }
}

async function measureStarts() {
  const sides = [];
  for (const name of ["ours", "baseline", "textbook"].filter((each) => servers.includes(each))) {
    const built = await build(name, name === "textbook" ? { count: STDIO_TOOLS, stdio: true } : {});
    await coldStart(built, "modern", STDIO_TOOLS); // The first start creates the store's file.
    sides.push(...ERAS.map((era) => ({ name, era, built, samples: [] })));
  }
  for (let turn = 0; turn < turns; turn++) {
    for (const { built, era, samples } of sides) {
      samples.push(await coldStart(built, era, STDIO_TOOLS));
    }
  }
  return sides.map(({ name, era, samples }) => ({ name, era, ...medians(samples) }));
}

await execa(process.execPath, ["scripts/build.js"], { cwd: repository });
const results = {};
for (const [part, plan] of Object.entries(PARTS).filter(([name]) => parts.includes(name))) {
  const isMissing = plan.cases.some(({ store }) => store && lacks(store));
  console.error(isMissing ? `Skipped ${part}, which is not installed.` : `Measuring ${part}…`);
  if (isMissing) continue;
  results[part] = await measurePart(plan);
  for (const { measured, cpu } of results[part]) {
    console.error(`  ${measured.name}, ${describe(measured)}: ${Math.round(cpu)} µs`);
  }
}
const starts = parts.includes("start") ? await measureStarts() : [];

const tables = Object.values(tablesOf(results, starts)).filter(Boolean);
console.log(`${cpus().length} × ${cpus()[0].model}, Node ${process.version}\n`);
console.log("Calls: CPU in µs / per second / p99 in ms. Starts: ms / CPU in ms / MB.\n");
console.log(tables.join("\n\n"));

recordTables(tables);
if (flags.write && results.rivals) {
  const bars = (era) =>
    results.rivals
      .filter(({ measured }) => measured.era === era && !measured.withoutToken)
      .filter(({ measured }) => measured.name !== "baseline")
      .map(({ measured, cpu }) => [measured.name, cpu])
      .sort((a, b) => a[1] - b[1]);
  const groups = Object.fromEntries(ERAS.map((era) => [`${era} clients, 10 tools`, bars(era)]));
  writeFileSync(join(repository, "docs/performance.svg"), chart(groups));
}
