import { defineConfig } from "vitest/config";
import "./scripts/embed-statements.js";

export default defineConfig({
  test: {
    globalSetup: "test/support/build-commands.ts",
    include: ["test/**/*.test.ts"],
    testTimeout: 120_000,
    hookTimeout: 180_000,
  },
});
