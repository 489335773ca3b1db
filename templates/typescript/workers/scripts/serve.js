// Serves the build in local workerd. Unlike `wrangler dev`, it watches nothing, and the environment
// wins over .dev.vars, so mcp-gen can run it with a throwaway port, token and store.
import { existsSync, readFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { parse } from "dotenv";

const root = dirname(import.meta.dirname);
if (process.argv.slice(2).some((argument) => argument !== "http")) {
  console.error("A Worker takes no arguments. Give its settings in .dev.vars or the environment.");
  process.exit(2);
}
if (Number.parseInt(process.versions.node) < 22) {
  console.error(`Wrangler needs Node 22 or later, and this is Node ${process.versions.node}.`);
  process.exit(1);
}

/** The runtime's own settings, and those that .dev.vars or its example names. */
function settingsInEnvironment() {
  const named = [".dev.vars", ".dev.vars.example"].flatMap(
    (file) => read(file).match(/\w+(?=\s*=)/g) ?? [],
  );
  const isSetting = (name) => /^(MCP_|PORT$|LOG_LEVEL$)/.test(name) || named.includes(name);
  return Object.entries(process.env).filter(([name, value]) => value && isSetting(name));
}

function read(file) {
  return existsSync(join(root, file)) ? readFileSync(join(root, file), "utf8") : "";
}

const given = settingsInEnvironment();
const settings = { ...parse(read(".dev.vars")), ...Object.fromEntries(given) };
const folder = /^sqlite:(.+)/is.exec(settings.MCP_STORE_URL ?? "")?.[1] ?? ".wrangler/state";

// Nothing here needs the network: no telemetry, update check or download of request.cf data.
process.env.WRANGLER_SEND_METRICS = "false";
process.env.WRANGLER_HIDE_BANNER = "true";
process.env.CLOUDFLARE_CF_FETCH_ENABLED = "false";
// The server's log belongs on stderr, as it does on Node.
console.log = console.info = console.error;

const { unstable_startWorker: startWorker } = await import("wrangler");
const worker = await startWorker({
  config: join(root, "wrangler.jsonc"),
  entrypoint: join(root, "build/index.js"),
  build: { bundle: false, custom: { command: "" } },
  bindings: Object.fromEntries(
    given.map(([name, value]) => [name, { type: "secret_text", value }]),
  ),
  dev: {
    server: { hostname: settings.MCP_HOST || "127.0.0.1", port: Number(settings.PORT || 3000) },
    persist: resolve(root, folder),
    // Wrangler would put the host of the first route in each request, and the server refuse that.
    inferOriginFromRoutes: false,
    inspector: false,
    watch: false,
  },
});
const url = await worker.url;
console.error(
  JSON.stringify({ url: `${url.origin}/mcp`, port: Number(url.port), msg: "listening" }),
);
