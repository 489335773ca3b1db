// What those who run this server must know of it. Run by itself, it prints that as JSON.
import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { homedir, tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { root } from "../project.js";

/** The built server's own description, with its database among its settings. */
export function describe() {
  const options = { encoding: "utf8", stdio: "pipe", timeout: 60_000, maxBuffer: Infinity };
  const args = [join(root, "build/index.js"), "--describe"];
  const description = JSON.parse(execFileSync(process.execPath, args, options));
  const declared = description.settings.map(({ name }) => name);
  description.settings.push(...database().filter(({ name }) => !declared.includes(name)));
  for (const setting of description.settings) {
    if (isOfThisMachine(setting.default)) delete setting.default;
  }
  return description;
}

function database() {
  const hasFolder = (store) => existsSync(join(root, "src/runtime/store", store, "store.ts"));
  return ["redis", "postgres"].filter(hasFolder).map((store) => ({
    name: "MCP_STORE_URL",
    description: `The ${store}:// URL of the server's database`,
    type: "string",
    required: true,
    secret: true,
  }));
}

/** A default such as join(homedir(), "notes") is another one for each user, so it is not published. */
function isOfThisMachine(value) {
  const folders = [homedir(), tmpdir(), root, process.cwd()].filter(
    (path) => dirname(path) !== path,
  );
  return typeof value === "string" && folders.some((folder) => value.includes(folder));
}

if (process.argv[1] === import.meta.filename) {
  try {
    console.log(JSON.stringify(describe()));
  } catch (error) {
    console.error(error.message);
    process.exitCode = 1;
  }
}
