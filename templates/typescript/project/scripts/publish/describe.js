// What those who run this server must know of it. Run by itself, it prints that as JSON.
import { execFileSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { root } from "../project.js";

/** The built server's own description, with its database and API credentials among its settings. */
export function describe() {
  const options = { encoding: "utf8", stdio: "pipe", timeout: 60_000, maxBuffer: Infinity };
  const args = [join(root, "build/index.js"), "--describe"];
  const description = JSON.parse(execFileSync(process.execPath, args, options));
  const declared = description.settings.map(({ name }) => name);
  const others = [...credentials(), ...database()];
  description.settings.push(...others.filter(({ name }) => !declared.includes(name)));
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

/** The server starts without these. Only the calls that need one fail. */
function credentials() {
  const folder = join(root, "src/apis");
  const files = existsSync(folder)
    ? readdirSync(folder).filter((name) => name.endsWith(".ts"))
    : [];
  return files.flatMap((file) => {
    const text = readFileSync(join(folder, file), "utf8").replace(/baseUrl:\s*\{[^}]*/g, "");
    const names = text.match(/(?<=\b(setting|username|password):\s*["'])\w+/g) ?? [];
    return [...new Set(names)].map((name) => ({
      name,
      description: `A credential for the ${file.replace(/\.ts$/, "")} API.`,
      type: "string",
      secret: true,
      credential: true,
    }));
  });
}

if (process.argv[1] === import.meta.filename) {
  try {
    console.log(JSON.stringify(describe()));
  } catch (error) {
    console.error(error.message);
    process.exitCode = 1;
  }
}
