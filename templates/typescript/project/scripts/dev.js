// Rebuilds and restarts the server on every change to its source or .env. Arguments go to the server.
// A stdio client can start this file in place of build/index.js, and stays connected throughout.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { watch } from "rolldown";
import config from "../rolldown.config.js";
import { Relay } from "./dev/relay.js";
import { findPackage, root } from "./project.js";

const args = process.argv.slice(2);
const relay = args[0] === "http" ? undefined : new Relay(process.stdin, process.stdout);
const env = { MCP_SHOW_ERRORS: "true", MCP_DRAIN_DELAY_SECONDS: "0", ...process.env };

/** The running server, with a promise of its end. */
let server;

function startServer() {
  const stdio = relay ? ["pipe", "pipe", "inherit"] : "inherit";
  const child = spawn(process.execPath, [join(root, "build/index.js"), ...args], { env, stdio });
  server = { child, ended: once(child, "close") };
  relay?.connect(child);
}

async function stopServer() {
  if (!server) return;
  relay?.hold();
  const { child, ended } = server;
  server = undefined;
  child.kill();
  // Calls in flight may finish, but an endless loop must not block the save that mends it.
  const timer = setTimeout(() => child.kill("SIGKILL"), 3000);
  await ended;
  clearTimeout(timer);
}

async function checkTypes() {
  const tsc = join(findPackage("typescript", root), "bin/tsc");
  await once(spawn(process.execPath, [tsc], { cwd: root, stdio: ["ignore", 2, 2] }), "close");
}

/** Gives a function that runs `work`, never twice at once. Calls that come meanwhile make one more run. */
function oneAtATime(work) {
  let last = Promise.resolve();
  let isQueued = false;
  return () => {
    if (isQueued) return;
    isQueued = true;
    last = last.then(() => {
      isQueued = false;
      return work();
    });
  };
}
const showTypeErrors = oneAtATime(checkTypes);

let isEnding = false;
const restart = {
  name: "restart",
  buildStart() {
    this.addWatchFile(join(root, ".env"));
    // A file that holds only types is no part of the build.
    for (const path of readdirSync(join(root, "src"), { recursive: true })) {
      if (path.endsWith(".ts")) this.addWatchFile(join(root, "src", path));
    }
  },
  // The server loads from build/ as it runs, so that stays until the new code has compiled.
  async renderStart() {
    await stopServer();
    rmSync(join(root, "build"), { recursive: true, force: true });
  },
  writeBundle: {
    order: "post",
    handler() {
      if (isEnding) return;
      startServer();
      showTypeErrors();
    },
  },
};

const output = { ...config.output, cleanDir: false };
const watcher = watch({ ...config, output, plugins: [config.plugins, restart] });
watcher.on("event", async (event) => {
  if (event.code === "ERROR") console.error(event.error.message);
  if (event.code === "ERROR" && !server) relay?.refuse(event.error.message);
  await event.result?.close();
});

async function end() {
  if (isEnding) return;
  isEnding = true;
  await watcher.close();
  await stopServer();
  process.exit();
}
process.on("SIGINT", end).on("SIGTERM", end);
void relay?.clientGone.then(end);
