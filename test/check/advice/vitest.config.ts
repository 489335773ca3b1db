import { defineConfig } from "vitest/config";

export default defineConfig({
  test: { include: ["test/check/advice/*.suite.ts"], testTimeout: 180_000, hookTimeout: 600_000 },
});
