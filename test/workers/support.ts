// Projects for Workers, and local workerd to run them in. Nothing here deploys.
import { symlinkSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { execa } from "execa";
import { isNewer } from "../../src/core/version.js";
import { wranglerNode } from "../../src/targets/typescript/workers.js";
import { inspectorEnv } from "../check/inspector.js";
import { binPath, repository, scratch, scratchEnv } from "../support/cli.js";

export const isNodeTooOld = isNewer(wranglerNode, process.versions.node);
export const node = isNodeTooOld ? process.env.CONFORMANCE_NODE : process.execPath;

/** For `describe.skipIf`. Says how to get what is missing, and throws under REQUIRE_SERVICES=1. */
export function lacksNode() {
  if (node) return false;
  const message = `Wrangler needs Node ${wranglerNode} or later. Set CONFORMANCE_NODE to such a binary.`;
  if (process.env.REQUIRE_SERVICES === "1") throw new Error(`${message} (REQUIRE_SERVICES=1)`);
  process.stderr.write(`Skipping some tests: ${message}\n`);
  return true;
}

/** Runs a program on that Node, with Wrangler's telemetry, update check and downloads off. */
export function run(cwd, program, args, options) {
  const env = {
    ...scratchEnv(),
    ...inspectorEnv,
    PATH: [dirname(node), join(repository, "node_modules/.bin"), process.env.PATH].join(delimiter),
    WRANGLER_SEND_METRICS: "false",
    WRANGLER_HIDE_BANNER: "true",
    CLOUDFLARE_CF_FETCH_ENABLED: "false",
  };
  return execa(program, args, { cwd, env, extendEnv: false, stdin: "ignore", ...options });
}

export async function command(name, cwd, args) {
  return run(cwd, node, [binPath(name), ...args], { reject: false, all: true });
}

export const create = (root, flags) =>
  command("create-mcp-server", scratch(), [
    root,
    ..."--platform workers --no-install --no-git".split(" "),
    ...flags,
  ]);

/** Creates a project that uses this repository's node_modules, and gives its folder. */
export async function generate(flags = []) {
  const root = join(scratch(), "my-server");
  const { exitCode, all } = await create(root, flags);
  if (exitCode !== 0) throw new Error(all);
  symlinkSync(join(repository, "node_modules"), join(root, "node_modules"), "junction");
  return root;
}

/** The last step of the build script, without the type check. */
export const bundle = (root) => run(root, "wrangler", ["deploy", "--dry-run", "--outdir", "build"]);
