// A generated server on a real database, for store.js and soak.js.
import { mkdtempSync, rmSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { execa } from "execa";
import { rolldown } from "rolldown";
import { repository } from "./support.js";

const scratch = mkdtempSync(join(tmpdir(), "store-bench-"));
process.on("exit", () => rmSync(scratch, { recursive: true, force: true }));
process.on("SIGINT", () => process.exit(130));

/** Node 20 cannot import TypeScript as it is. */
async function load(path) {
  const bundle = await rolldown({ input: join(repository, path), platform: "node" });
  const { output } = await bundle.generate({ format: "esm" });
  await bundle.close();
  return import(`data:text/javascript,${encodeURIComponent(output[0].code)}`);
}

export const { freePort } = await load("src/system/port.ts");
export const { lacks, startDatabase } = await load("test/support/databases.ts");
export const { call, inParallel, output, rpc } = await load("test/faults/client.ts");
const { addFixtureTools, Replica } = await load("test/faults/replica.ts");
export { Replica };

/** Builds the shop with the tests' fixture tools, after `edit(root)`, and gives its entry. */
export async function buildServer(kind, edit = () => {}) {
  const root = join(scratch, `on-${kind}`);
  const flags = ["--transport", "http", "--store", kind, "--no-install", "--no-git"];
  await execa("node", ["scripts/build.js"], { cwd: repository });
  await execa("node", ["bin/create-mcp-server.js", root, ...flags], { cwd: repository });
  symlinkSync(join(repository, "node_modules"), join(root, "node_modules"), "junction");
  addFixtureTools(repository, root);
  edit(root);
  await execa("rolldown", ["-c"], { cwd: root, preferLocal: true });
  return join(root, "build/index.js");
}
