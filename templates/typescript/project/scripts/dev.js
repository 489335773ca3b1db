// Rebuilds and restarts the server on every change to its source or .env. Arguments go to the server.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { resolve } from "node:path";
import { watch } from "rolldown";
import config from "../rolldown.config.js";

let server;

async function stopServer() {
  if (server?.kill()) await once(server, "exit");
}

const watchEnv = {
  name: "watch-env",
  buildStart() {
    this.addWatchFile(resolve(".env"));
  },
};

const watcher = watch({ ...config, plugins: [config.plugins, watchEnv] });
watcher.on("event", async (event) => {
  if (event.code === "ERROR") console.error(event.error.message);
  if (event.code !== "BUNDLE_END") return;
  await event.result.close();
  await stopServer();
  server = spawn(process.execPath, ["build/index.js", ...process.argv.slice(2)], {
    stdio: "inherit",
  });
});

for (const signal of ["SIGINT", "SIGTERM"]) {
  process.once(signal, async () => {
    await watcher.close();
    await stopServer();
    process.exit();
  });
}
