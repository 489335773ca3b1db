import { copyFileSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { execa, execaSync } from "execa";
import { createMcpServer, scratch } from "../support/cli.js";

const names = ["GOCACHE", "GOMODCACHE", "GOPROXY", "GOSUMDB", "GOFLAGS", "GOTOOLCHAIN"];
const found = execaSync("go", ["env", "-json", ...names], { reject: false });

/** With these, a command under a scratch HOME still uses this machine's caches. */
export const goEnv = found.failed ? {} : { ...JSON.parse(found.stdout), CGO_ENABLED: "0" };

function whyNot() {
  if (found.failed) return "Go is not installed. Get it from https://go.dev/dl/ or conda-forge.";
  const folder = scratch();
  const template = (name) => new URL(`../../templates/go/project/${name}`, import.meta.url);
  copyFileSync(template("go.mod.hbs"), join(folder, "go.mod"));
  copyFileSync(template("go.sum"), join(folder, "go.sum"));
  const download = execaSync("go", ["mod", "download"], { cwd: folder, reject: false });
  return download.failed && `Go cannot fetch its modules: ${download.stderr.split("\n")[0]}`;
}

let reason;

/** Says so if Go's tests must be skipped. With REQUIRE_GO=1, that is an error. */
export function lacksGo() {
  if (!(reason ??= whyNot())) return false;
  if (process.env.REQUIRE_GO === "1") throw new Error(`${reason} (REQUIRE_GO=1)`);
  process.stderr.write(`Skipping some tests: ${reason}\n`);
  return true;
}

/** Runs a program of the toolchain in a project, and gives its output. It throws on failure. */
export const inProject = async (root, [program, ...args], env = {}) =>
  (await execa(program, args, { cwd: root, env: { ...goEnv, ...env }, all: true })).all;

export async function generateGo(flags = []) {
  const root = join(scratch(), "my-server");
  const args = [root, "--language", "go", "--no-install", "--no-git", ...flags];
  const { exitCode, stderr } = await createMcpServer(args);
  if (exitCode !== 0) throw new Error(`create-mcp-server exited with ${exitCode}:\n${stderr}`);
  return root;
}

export function edit(root, path, from, to) {
  const text = readFileSync(join(root, path), "utf8");
  if (!text.includes(from)) throw new Error(`${path} no longer holds: ${from}`);
  writeFileSync(join(root, path), text.replace(from, to));
}

/** Gives the binary's path. With GO_RACE=1 it has the race detector, and exits at the first race. */
export async function buildGo(root) {
  const race = process.env.GO_RACE === "1";
  const command = ["go", "build", ...(race ? ["-race"] : []), "-o", "build/", "./cmd/server"];
  await inProject(root, command, race ? { CGO_ENABLED: "1" } : {});
  return join(root, "build/server");
}
