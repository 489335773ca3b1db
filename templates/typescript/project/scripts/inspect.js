// Opens the MCP Inspector on the running HTTP server, with its port and first token from .env.
// The first argument is the Inspector's package. The others go to the Inspector.
import { spawnSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "dotenv";
import { root } from "./project.js";

const file = join(root, ".env");
const saved = existsSync(file) ? parse(readFileSync(file)) : {};
const setting = (name) => process.env[name] || saved[name] || "";

const host = setting("MCP_HOST").replace(/^(0\.0\.0\.0|::|)$/, "127.0.0.1");
const path = URL.parse(setting("MCP_PUBLIC_URL"))?.pathname ?? "/mcp";
const url = `http://${host.includes(":") ? `[${host}]` : host}:${setting("PORT") || 3000}${path}`;
const token = /:\s*([^\s,]+)/.exec(setting("MCP_AUTH_TOKENS"))?.[1];

const args = [
  "--yes",
  ...process.argv.slice(2),
  "--transport",
  "http",
  "--server-url",
  url,
  ...(token ? ["--header", `Authorization: Bearer ${token}`] : []),
];
// On Windows npx is a batch file, which only a shell can start.
const shell = process.platform === "win32";
const words = shell ? args.map((word) => `"${word}"`) : args;
const { status, error } = spawnSync("npx", words, { shell, stdio: "inherit" });
if (error) console.error(error.message);
process.exitCode = status ?? 1;
