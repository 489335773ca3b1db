// What dev.js and serve.js share: the settings of a run on this machine.
import { existsSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { parse } from "dotenv";

export const root = dirname(import.meta.dirname);

export function fail(message) {
  console.error(message);
  process.exit(1);
}

const { node } = process.versions;
if (node.localeCompare("22.19.0", "en", { numeric: true }) < 0) {
  fail(`Wrangler needs Node 22.19.0 or later, and this is Node ${node}.`);
}
// An older Node could not load TypeScript.
const { mistakeIn } = await import("../src/runtime/hosts/env-mistakes.ts");

export function read(file) {
  return existsSync(join(root, file)) ? readFileSync(join(root, file), "utf8") : "";
}

/** The settings in .dev.vars, and why Wrangler would misread that file, if it would. */
export function readDevVars() {
  const text = read(".dev.vars");
  const saved = parse(text);
  const mistake = mistakeIn(text, saved);
  return { saved, mistake: mistake && `In .dev.vars, ${mistake}` };
}

/** A URL in wrangler.jsonc is the deployed Worker's: a local sign-in must not be sent there. */
export const withoutDeployedUrl = (settings) =>
  settings.MCP_PUBLIC_URL ? {} : { MCP_PUBLIC_URL: "" };
