import { readFileSync } from "node:fs";
import { defineConfig } from "rolldown";

// A stdio client waits for every start, and these load several times faster from one file.
// Every other package in "dependencies" is loaded from node_modules as usual.
const bundled = ["@modelcontextprotocol/server", "dotenv", "pino", "zod"];
const { dependencies } = JSON.parse(readFileSync("package.json", "utf8").trimStart());
const external = Object.keys(dependencies).filter((name) => !bundled.includes(name));

export default defineConfig({
  input: "src/index.ts",
  platform: "node",
  external: (id) => external.some((name) => id === name || id.startsWith(`${name}/`)),
  output: {
    dir: "build",
    cleanDir: true,
    postBanner: (chunk) => (chunk.isEntry ? "#!/usr/bin/env node" : ""),
  },
});
