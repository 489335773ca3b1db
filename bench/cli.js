// node bench/cli.js [ROUNDS] [--write]
//
// Wall time of create-mcp-server against its baselines, as medians of interleaved rounds. npm's
// cache is the user's own and is warmed by a first round that does not count, as is the Inspector's.
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { args as given, recordTables } from "./docs-page.js";
import { median, repository } from "./support.js";

/** Of the slow cases. With 0, only the short commands are timed. */
const rounds = Number(given[0] ?? 3);
const scratch = mkdtempSync(join(tmpdir(), "cli-bench-"));
const project = join(scratch, "my-server");
const env = { ...process.env, MCP_GEN_CACHE_DIR: join(scratch, "cache") };
// Node reads these certificates at every start, which would flatter the ratios of short commands.
const { NODE_EXTRA_CA_CERTS: _, ...offline } = env;

/** The milliseconds that a command takes. One that fails ends the benchmark. */
function time(command, args, options) {
  const began = performance.now();
  execFileSync(command, args, { cwd: scratch, env, stdio: "pipe", ...options });
  return performance.now() - began;
}

function create(flags, options) {
  rmSync(project, { recursive: true, force: true });
  const bin = join(repository, "bin/create-mcp-server.js");
  return time(process.execPath, [bin, project, "--pm", "npm", ...flags], options);
}

function installAndBuild() {
  create(["--no-install"]);
  const npm = (...args) => time("npm", args, { cwd: project });
  return npm("install", "--no-audit", "--no-fund") + npm("run", "build");
}

function addTool() {
  create(["--no-install"]);
  const args = [join(repository, "bin/mcp-gen.js"), "add-tool", "send_note"];
  return time(process.execPath, [...args, "--description", "Send a note."], {
    cwd: project,
    env: offline,
  });
}

/** Table rows: each case's median, and its ratio to the first case's. */
function compare(count, cases) {
  const times = cases.map(() => []);
  for (let round = 0; round <= count; round++) {
    for (const turn of cases.keys()) {
      const index = (turn + round) % cases.length;
      const ms = cases[index].run();
      if (round > 0) times[index].push(ms);
    }
  }
  const medians = times.map(median);
  return cases.map(({ name, target }, index) => {
    const ratio = medians[index] / medians[0];
    const verdict = target ? `≤ ${target}× | ${ratio <= target ? "Yes" : "**No**"}` : "|";
    return `| ${name} | ${Math.round(medians[index]).toLocaleString("en")} | ${ratio.toFixed(1)}× | ${verdict} |`;
  });
}

try {
  time(process.execPath, [join(repository, "scripts/build.js")]);
  const short = compare(21, [
    { name: "`node -e 0`", run: () => time(process.execPath, ["-e", "0"], { env: offline }) },
    { name: "`--help`", target: 2, run: () => create(["--help"], { env: offline }) },
    { name: "`--no-install`", target: 5, run: () => create(["--no-install"], { env: offline }) },
    { name: "`mcp-gen add-tool`", run: addTool },
  ]);
  const slow = [
    { name: "`npm install` and build", run: installAndBuild },
    { name: "Creation, to four green cells", target: 1.5, run: () => create([]) },
  ];
  const rows = [...short, ...(rounds > 0 ? compare(rounds, slow) : [])];
  const table = ["| Command | ms | Ratio | Target | Met |", "|---|---|---|---|---|", ...rows].join(
    "\n",
  );
  console.log(table);
  recordTables([table]);
} finally {
  rmSync(scratch, { recursive: true, force: true });
}
