import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    globalSetup: "test/support/build-commands.ts",
    include: ["test/check/advice/*.suite.ts"],
    testTimeout: 180_000,
    hookTimeout: 600_000,
  },
});
