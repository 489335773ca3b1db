import { existsSync, readdirSync, readFileSync } from "node:fs";
import { defineConfig } from "rolldown";

// A stdio client waits for every start, and these load several times faster from one file.
// Every other package in "dependencies" is loaded from node_modules as usual.
const bundled = ["@modelcontextprotocol/server", "dotenv", "pino", "zod"];
const { dependencies } = JSON.parse(readFileSync("package.json", "utf8").trimStart());
const external = Object.keys(dependencies).filter((name) => !bundled.includes(name));

/**
 * The settings that your code reads from process.env itself, or through an imported API. Two local
 * servers that were given different values for them must not replay each other's calls.
 */
function namesInSource() {
  const names = readdirSync("src", { recursive: true })
    .filter((path) => /\.[cm]?[jt]s$/.test(path) && !/^runtime[\\/]/.test(path))
    .map((path) => readFileSync(`src/${path}`, "utf8"))
    .filter((text) => /\b(process\.env|node:process|defineApi)\b/.test(text))
    .flatMap((text) => text.match(/\b[A-Z][A-Z\d_]+\b/g) ?? []);
  return [...new Set(names)];
}

export default defineConfig({
  input: ["src/index.ts", "src/handler.ts"].filter((path) => existsSync(path)),
  platform: "node",
  external: (id) => external.some((name) => id === name || id.startsWith(`${name}/`)),
  transform: { define: { NAMES_IN_SOURCE: JSON.stringify(namesInSource()) } },
  output: {
    dir: "build",
    cleanDir: true,
    postBanner: (chunk) => (chunk.isEntry && chunk.name === "index" ? "#!/usr/bin/env node" : ""),
  },
});
