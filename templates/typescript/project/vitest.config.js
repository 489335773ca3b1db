import { readdirSync, readFileSync, existsSync } from "node:fs";
import { join } from "node:path";
import { defineConfig } from "vitest/config";

// Loading the server takes far longer than a test does, so test files share their modules. A file
// that mocks a module or changes the environment gets fresh ones, and so does one that says so:
// "// isolate" on a line of its own.
const NEEDS_OWN_MODULES =
  /\bvi\.(mock|doMock|hoisted|stub|useFake)|process\.env|^\/\/ isolate\s*$/m;

const folder = join(import.meta.dirname, "test");
const isolated = (existsSync(folder) ? readdirSync(folder, { recursive: true }) : [])
  .filter((path) => path.endsWith(".test.ts"))
  .filter((path) => NEEDS_OWN_MODULES.test(readFileSync(join(folder, path), "utf8")))
  .map((path) => `test/${path.replaceAll("\\", "/").replace(/[()[\]{}]/g, "\\$&")}`);

const shared = {
  name: "shared",
  include: ["test/**/*.test.ts"],
  exclude: isolated,
  isolate: false,
};

export default defineConfig({
  test: {
    passWithNoTests: true,
    testTimeout: 30_000,
    projects: [
      { extends: true, test: shared },
      { extends: true, test: { name: "isolated", include: isolated } },
    ],
  },
});
