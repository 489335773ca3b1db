import { availableParallelism } from "node:os";
import { defineConfig } from "vitest/config";
import "./scripts/embed-statements.js";

export default defineConfig({
  test: {
    globalSetup: "test/support/build-commands.ts",
    include: ["test/**/*.test.ts"],
    // Many tests mostly wait for a server, so no core is kept free.
    maxWorkers: availableParallelism(),
    testTimeout: 120_000,
    hookTimeout: 180_000,
  },
});
