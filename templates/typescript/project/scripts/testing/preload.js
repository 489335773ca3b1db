// Vitest reads TypeScript for the tests, but not for a worker thread or a forked process that your
// code starts. Those inherit the flag that loads this file.
import { register } from "node:module";
import { isMainThread } from "node:worker_threads";

const isVitest = isMainThread && /[\\/]node_modules[\\/]vitest[\\/]/.test(process.argv[1] ?? "");
if (!isVitest) {
  process.setSourceMapsEnabled(true);
  register("./typescript.js", import.meta.url);
}
