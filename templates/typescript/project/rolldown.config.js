// Builds src/ into build/. Packages in "dependencies" are loaded from node_modules. All others that
// the code imports are built in: "devDependencies", and the packages of your workspace.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { defineConfig } from "rolldown";
import { files } from "./scripts/bundler/files.js";
import { packages } from "./scripts/bundler/packages.js";
import { stackTraces } from "./scripts/bundler/stack-traces.js";
import { librariesChunk, smallValidator } from "./scripts/bundler/start-up.js";
import { root, sourceTexts } from "./scripts/project.js";

/**
 * The settings that your code reads from process.env itself, or through an imported API. Two local
 * servers that were given different values for them must not replay each other's calls.
 */
function namesInSource() {
  const names = sourceTexts()
    .filter((text) => /\b(process\.env|node:process|defineApi)\b/.test(text))
    .flatMap((text) => text.match(/\b[A-Z][A-Z\d_]+\b/g) ?? []);
  return [...new Set(names)];
}

export default defineConfig({
  cwd: root,
  input: {
    main: "src/index.ts",
    ...(existsSync(join(root, "src/handler.ts")) && { handler: "src/handler.ts" }),
  },
  platform: "node",
  plugins: [packages(), files(), stackTraces(), smallValidator()],
  transform: { define: { NAMES_IN_SOURCE: JSON.stringify(namesInSource()) } },
  checks: { pluginTimings: false },
  output: {
    dir: "build",
    cleanDir: true,
    sourcemap: true,
    sourcemapExcludeSources: true,
    comments: false,
    codeSplitting: { groups: [librariesChunk] },
  },
});
