// Vitest's global setup: builds the two commands once, for all test files.
import { execFileSync } from "node:child_process";
import { fileURLToPath } from "node:url";

export function setup() {
  execFileSync(process.execPath, [
    fileURLToPath(new URL("../../scripts/build.js", import.meta.url)),
  ]);
}
