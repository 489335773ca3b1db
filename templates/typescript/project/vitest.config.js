import { defineConfig } from "vitest/config";

export default defineConfig({
  test: { include: ["test/**/*.test.ts"], passWithNoTests: true, testTimeout: 30_000 },
});
