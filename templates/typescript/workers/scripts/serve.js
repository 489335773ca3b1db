// Serves the build in local workerd. Unlike `wrangler dev`, it watches nothing, and the environment
// wins over .dev.vars, so mcp-gen can run it with a throwaway port, token and store.
import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { fail, read, readDevVars, root, withoutDeployedUrl } from "./local.js";

if (process.argv.slice(2).some((argument) => argument !== "http")) {
  console.error("A Worker takes no arguments. Give its settings in .dev.vars or the environment.");
  process.exit(2);
}
const { saved, mistake } = readDevVars();
if (mistake) fail(mistake);
const entrypoint = join(root, "build/index.js");
if (!existsSync(entrypoint)) fail("There is no build/index.js. Run the build script first.");

/** The runtime's own settings, and those that .dev.vars or its example names. */
function settingsInEnvironment() {
  const named = [".dev.vars", ".dev.vars.example"].flatMap(
    (file) => read(file).match(/\w+(?=\s*=)/g) ?? [],
  );
  const isSetting = (name) => /^(MCP_|PORT$|LOG_LEVEL$)/.test(name) || named.includes(name);
  return Object.entries(process.env).filter(([name, value]) => value && isSetting(name));
}

const given = Object.fromEntries(settingsInEnvironment());
const settings = { ...saved, ...given };
const overrides = Object.entries({ ...given, ...withoutDeployedUrl(settings) });
const folder = /^sqlite:(.+)/is.exec(settings.MCP_STORE_URL ?? "")?.[1] ?? ".wrangler/state";

// Nothing here needs the network: no telemetry, update check or download of request.cf data.
process.env.WRANGLER_SEND_METRICS = "false";
process.env.WRANGLER_HIDE_BANNER = "true";
process.env.CLOUDFLARE_CF_FETCH_ENABLED = "false";
// The server's log belongs on stderr, as it does on Node.
console.log = console.info = console.error;

function failToStart(error) {
  const { message, location } = error.cause ?? error;
  const place = location?.line ? `${location.file}:${location.line}: ` : "";
  fail(place + message.replace("with --port", "with PORT"));
}

const { unstable_startWorker: startWorker } = await import("wrangler");
const worker = await startWorker({
  config: join(root, "wrangler.jsonc"),
  entrypoint,
  build: { bundle: false, custom: { command: "" } },
  bindings: Object.fromEntries(
    overrides.map(([name, value]) => [name, { type: "secret_text", value }]),
  ),
  dev: {
    server: { hostname: settings.MCP_HOST || "127.0.0.1", port: Number(settings.PORT || 3000) },
    persist: resolve(root, folder),
    // Wrangler would put the host of the first route in each request, and the server refuse that.
    inferOriginFromRoutes: false,
    inspector: false,
    watch: false,
    // The server's own log is printed in full, without Wrangler's table and its line per request.
    logLevel: "warn",
    structuredLogsHandler: ({ message }) => console.error(message),
  },
}).catch(failToStart);
// Wrangler reports a busy port, or code that throws as it loads, only here, and then waits for ever.
worker.raw.on("error", failToStart).on("buildFailed", failToStart);
const url = await worker.url;
console.error(
  JSON.stringify({ url: `${url.origin}/mcp`, port: Number(url.port), msg: "listening" }),
);
