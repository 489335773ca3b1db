import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { createMcpServer, repository, scratch, scratchEnv } from "./cli.js";

/** Creates a project that uses this repository's node_modules, and gives its folder. */
export async function generate(flags = [], name = "my-server") {
  const root = join(scratch(), name);
  const { exitCode, stderr } = await createMcpServer([root, "--no-install", "--no-git", ...flags]);
  if (exitCode !== 0) throw new Error(`create-mcp-server exited with ${exitCode}:\n${stderr}`);
  symlinkSync(join(repository, "node_modules"), join(root, "node_modules"), "junction");
  return root;
}

/** Runs one of a project's scripts and gives its output. It throws, with that output, on failure. */
export async function script(root, name, args = []) {
  const options = { cwd: root, all: true, extendEnv: false, env: scratchEnv() };
  return (await execa("npm", ["run", name, "--", ...args], options)).all;
}

/** Bundles a project without its type check, and gives the path of the server's entry. */
export async function build(root) {
  await execa("rolldown", ["-c"], { cwd: root, preferLocal: true });
  return join(root, "build/index.js");
}
