// Bundles src/ into dist/, together with the devDependencies that it imports: loading those file by
// file would cost more than all the rest of a short command. "dependencies" stay outside.
import { mkdirSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { rolldown } from "rolldown";
import "./embed-statements.js";
import { precompiledHandlebars } from "./precompile.js";

const root = fileURLToPath(new URL("..", import.meta.url));
const dist = join(root, "dist");
const readManifest = (folder) => JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
const external = Object.keys(readManifest(root).dependencies);

async function bundle(command) {
  const build = await rolldown({
    cwd: root,
    input: `src/cli/${command}.ts`,
    platform: "node",
    external: (id) => external.some((name) => id === name || id.startsWith(`${name}/`)),
    plugins: [precompiledHandlebars(join(root, "templates"))],
  });
  // Each file costs a millisecond or two, so start-up loads one, and creation one more.
  const groups = [
    { name: "start", tags: ["$initial"], test: (id) => !id.endsWith(`${command}.ts`) },
    { name: "create", test: /cli[\\/]create[\\/]run\.ts$/ },
  ];
  const { output } = await build.generate({
    // Node starts CommonJS sooner than it does a module. bin/package.json is there for that too.
    format: "cjs",
    strict: true,
    entryFileNames: "[name].cjs",
    chunkFileNames: "[name]-[hash].cjs",
    codeSplitting: { groups },
    comments: false,
  });
  await build.close();
  return output;
}

const output = (await Promise.all(["create-mcp-server", "mcp-gen"].map(bundle))).flat();

function licenses() {
  const folders = output
    .flatMap((chunk) => chunk.moduleIds)
    .flatMap((id) => /^.*node_modules[\\/](@[^\\/]+[\\/])?[^\\/]+/.exec(id)?.[0] ?? []);
  const notices = [...new Set(folders)].sort().map((folder) => {
    const { name, version, license } = readManifest(folder);
    const file = readdirSync(folder).find((entry) => /^licen[cs]e/i.test(entry));
    return `${name} ${version}\n\n${file ? readFileSync(join(folder, file), "utf8") : license}`;
  });
  return notices.join("\n\n-----\n\n");
}

// Chunk names carry a hash and entries land last, so a command that is running is not disturbed.
const files = [
  { fileName: "THIRD-PARTY-LICENSES.txt", code: licenses() },
  ...output.toSorted((a, b) => a.isEntry - b.isEntry),
];
mkdirSync(dist, { recursive: true });
for (const { fileName, code } of files) {
  const temporary = join(dist, `.${process.pid}.tmp`);
  writeFileSync(temporary, code);
  renameSync(temporary, join(dist, fileName));
}

if (process.argv.includes("--prune")) {
  const stale = readdirSync(dist).filter((name) => !files.some((file) => file.fileName === name));
  for (const name of stale) rmSync(join(dist, name));
}
