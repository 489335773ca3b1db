import { defineConfig } from "vitest/config";
import "../../scripts/embed-statements.js";

export default defineConfig({
  test: { include: ["test/mount/*.suite.ts"], testTimeout: 240_000, hookTimeout: 600_000 },
});
