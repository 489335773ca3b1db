import { defineConfig } from "vitest/config";
import "../../scripts/embed-statements.js";

export default defineConfig({
  test: {
    globalSetup: "test/support/build-commands.ts",
    include: ["test/real-clients/*.suite.ts"],
    testTimeout: 60_000,
    hookTimeout: 600_000,
  },
});
