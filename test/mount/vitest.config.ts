import { defineConfig } from "vitest/config";
import "../../scripts/embed-statements.js";

export default defineConfig({
  test: {
    globalSetup: "test/support/build-commands.ts",
    include: ["test/mount/*.suite.ts"],
    testTimeout: 240_000,
    hookTimeout: 600_000,
  },
});
