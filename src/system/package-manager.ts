import { appendFileSync, existsSync } from "node:fs";
import { join } from "node:path";
import type { PackageManager } from "../core/answers.js";
import { run, type RunResult } from "./process.js";

const env = {
  // The build needs devDependencies, and a new project has no lockfile to hold to, even in CI.
  NODE_ENV: "development",
  YARN_ENABLE_IMMUTABLE_INSTALLS: "false",
};

const installFlags: Record<PackageManager, string[]> = {
  npm: ["--no-audit", "--no-fund"],
  pnpm: ["--no-frozen-lockfile"],
  yarn: [],
  bun: [],
};

export async function install(manager: PackageManager, cwd: string): Promise<RunResult> {
  const args = ["install", ...installFlags[manager]];
  const result = await run(manager, args, { cwd, env });
  // Below a workspace that does not list the project, Yarn wants a lockfile as a mark of its own,
  if (manager === "yarn" && !result.ok && result.output.includes("create an empty yarn.lock")) {
    appendFileSync(join(cwd, "yarn.lock"), "");
    return run(manager, args, { cwd, env });
  }
  // and pnpm installs that workspace instead.
  const skipped = manager === "pnpm" && result.ok && !existsSync(join(cwd, "node_modules"));
  return skipped ? run(manager, [...args, "--ignore-workspace"], { cwd, env }) : result;
}

export const runScript = (manager: PackageManager, cwd: string, script: string) =>
  run(manager, ["run", script], { cwd, env });
