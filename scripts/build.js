// Bundles src/ into dist/. Loading these libraries file by file would cost more than all the rest
// of a short command, so they are bundled, in chunks that only the commands using them load.
import { mkdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { rolldown } from "rolldown";

const root = fileURLToPath(new URL("..", import.meta.url));
const dist = join(root, "dist");
const bundled = [
  "@clack/prompts",
  "commander",
  "execa",
  "fs-extra",
  "handlebars",
  "package-manager-detector",
  "validate-npm-package-name",
];
const { dependencies } = JSON.parse(readFileSync(join(root, "package.json"), "utf8"));
const external = Object.keys(dependencies).filter((name) => !bundled.includes(name));

const bundle = await rolldown({
  cwd: root,
  input: ["src/cli/create-mcp-server.ts", "src/cli/mcp-gen.ts"],
  platform: "node",
  external: (id) => external.some((name) => id === name || id.startsWith(`${name}/`)),
  // Handlebars' main file only adds require() hooks and a printer.
  resolve: { alias: { handlebars: "handlebars/dist/cjs/handlebars.js" } },
});
const { output } = await bundle.generate({ format: "esm" });
await bundle.close();

// Chunk names carry a hash and entries land last, so a command that is running is not disturbed.
mkdirSync(dist, { recursive: true });
for (const chunk of output.toSorted((a, b) => a.isEntry - b.isEntry)) {
  const temporary = join(dist, `.${process.pid}.tmp`);
  writeFileSync(temporary, chunk.code);
  renameSync(temporary, join(dist, chunk.fileName));
}
