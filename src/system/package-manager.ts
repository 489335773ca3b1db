import { appendFileSync, realpathSync } from "node:fs";
import { join } from "node:path";
import type { PackageManager } from "../core/answers.js";
import { findUp } from "./files.js";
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

/** Below a workspace that does not list the project, pnpm would install that workspace instead. */
async function leavePnpmWorkspace(cwd: string): Promise<void> {
  const file = "pnpm-workspace.yaml";
  const workspace = findUp(file, cwd);
  if (!workspace || workspace === cwd) return;
  const members = await run("pnpm", ["list", "--recursive", "--depth=-1", "--parseable"], { cwd });
  if (members.ok && !members.stdout.split(/\r?\n/).includes(realpathSync(cwd))) {
    appendFileSync(
      join(cwd, file),
      "# This project is no part of the workspace above it.\npackages: []\n",
    );
  }
}

export async function install(manager: PackageManager, cwd: string): Promise<RunResult> {
  const args = ["install", ...installFlags[manager]];
  if (manager === "pnpm") await leavePnpmWorkspace(cwd);
  const result = await run(manager, args, { cwd, env });
  // Below a workspace that does not list the project, Yarn wants a lockfile as a mark of its own.
  if (manager === "yarn" && !result.ok && result.output.includes("create an empty yarn.lock")) {
    appendFileSync(join(cwd, "yarn.lock"), "");
    return run(manager, args, { cwd, env });
  }
  return result;
}

export const runScript = (manager: PackageManager, cwd: string, script: string) =>
  run(manager, ["run", script], { cwd, env });
