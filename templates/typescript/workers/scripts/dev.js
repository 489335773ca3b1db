// Runs `wrangler dev`, which gets the arguments, at the address that the settings name. Wrangler
// reloads on a change to the source or to wrangler.jsonc, and this restarts it on one to .dev.vars.
import { spawn } from "node:child_process";
import { watchFile } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { fail, readDevVars, root, withoutDeployedUrl } from "./local.js";

const wrangler = new URL("bin/wrangler.js", import.meta.resolve("wrangler/package.json"));
const options = { ip: { type: "string" }, port: { type: "string" } };
const flags = parseArgs({ options, strict: false }).values;

function argumentsFor(saved) {
  const args = ["dev", ...process.argv.slice(2)];
  const vars = { MCP_SHOW_ERRORS: saved.MCP_SHOW_ERRORS || "true", ...withoutDeployedUrl(saved) };
  for (const [flag, name] of Object.entries({ ip: "MCP_HOST", port: "PORT" })) {
    const value = flags[flag] || process.env[name] || saved[name];
    if (value) vars[name] = value;
    if (value && !flags[flag]) args.push(`--${flag}`, value);
  }
  // Once wrangler.jsonc has a route, Wrangler would put its host in each request, and get a 403.
  args.push("--no-infer-origin-from-routes");
  return [...args, ...Object.entries(vars).flatMap((pair) => ["--var", pair.join(":")])];
}

let child;
/** The settings to start with once the running Wrangler has ended. */
let next;

function start(saved) {
  next = undefined;
  const args = [fileURLToPath(wrangler), ...argumentsFor(saved)];
  child = spawn(process.execPath, args, { cwd: root, stdio: "inherit" });
  child.on("exit", (code) => (next ? start(next) : process.exit(code ?? 1)));
}

function stop(then) {
  next = then;
  if (!child.killed) child.kill();
}

const first = readDevVars();
if (first.mistake) fail(first.mistake);
start(first.saved);

watchFile(join(root, ".dev.vars"), { interval: 300 }, (now, before) => {
  // A file that does not exist is reported once, though nothing has changed.
  if (now.mtimeMs === before.mtimeMs) return;
  const { saved, mistake } = readDevVars();
  if (mistake) console.error(mistake);
  else stop(saved);
});
process.on("SIGINT", () => stop()).on("SIGTERM", () => stop());
