// node bench/check.js [ROUNDS] [--write]
//
// Wall time of `mcp-gen check` on the default generated project, from start to exit, and of the
// smoke test with the Inspector already fetched. A check of a local server should take under 3 s.
import { mkdtempSync, rmSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { execa } from "execa";
import { args as given, recordResult } from "./docs-page.js";
import { median, repository } from "./support.js";

const rounds = Number(given[0] ?? 7);
const scratch = mkdtempSync(join(tmpdir(), "check-bench-"));
const cwd = join(scratch, "my-server");
const env = {
  MCP_STORE_URL: "memory:",
  MCP_AUTH_TOKENS: "me:benchmark-token-0123456789",
  PORT: "0",
};
const bin = (name, args) =>
  execa(process.execPath, [join(repository, "bin", `${name}.js`), ...args], {
    cwd: name === "mcp-gen" ? cwd : scratch,
    env,
  });

// Not execa's own iterable: to leave that one waits for the process to end.
async function urlOf(server) {
  for await (const line of createInterface(server.stderr)) {
    if (line.includes('"listening"')) return JSON.parse(line).url;
  }
  throw new Error((await server).stderr);
}

let server;
try {
  await execa(process.execPath, [join(repository, "scripts/build.js")]);
  await bin("create-mcp-server", [cwd, "--no-install", "--no-git"]);
  symlinkSync(join(repository, "node_modules"), join(cwd, "node_modules"), "junction");
  await execa("rolldown", ["-c"], { cwd, preferLocal: true });
  server = execa(process.execPath, ["build/index.js", "http"], { cwd, env, reject: false });
  const header = `Authorization: Bearer ${env.MCP_AUTH_TOKENS.split(":")[1]}`;
  const cases = Object.entries({
    "check -- node build/index.js": ["--strict", "--", process.execPath, "build/index.js"],
    "check --url": ["--strict", "--url", await urlOf(server), "--header", header],
    "check (both transports)": ["--strict"],
    "check --inspector": ["--inspector"],
  }).map(([name, args]) => ({ name, args, seconds: [] }));

  // The first round warms the caches. A check that fails ends the benchmark.
  for (let round = 0; round <= rounds; round++) {
    for (const { args, seconds } of cases) {
      const { durationMs } = await bin("mcp-gen", ["check", ...args]);
      if (round > 0) seconds.push(durationMs / 1000);
    }
  }
  for (const { name, seconds } of cases) {
    console.log(
      `${name.padEnd(30)} median ${median(seconds).toFixed(2)} s, slowest ${Math.max(...seconds).toFixed(2)} s`,
    );
  }
  const medians = cases.map(({ seconds }) => `${median(seconds).toFixed(1)} s`);
  recordResult("check.js", medians.join(", "));
} finally {
  server?.kill();
  await server;
  rmSync(scratch, { recursive: true, force: true });
}
