import { existsSync } from "node:fs";
import { mkdir, mkdtemp, readdir, rename, rm, stat, writeFile } from "node:fs/promises";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { messageOf, StepError } from "../core/errors.js";
import { inspectorVersion } from "../core/inspector.js";
import { interruption } from "../system/interrupt.js";
import { start, stop } from "../system/process.js";
import { excerpt } from "./text.js";

const packageName = "@modelcontextprotocol/inspector";
const entryPath = `node_modules/${packageName}/clients/cli/build/index.js`;
const partialPrefix = "partial-";
const day = 24 * 60 * 60 * 1000;

function cacheFolder(): string {
  const { env, platform } = process;
  if (env.MCP_GEN_CACHE_DIR) return resolve(env.MCP_GEN_CACHE_DIR);
  const usual = join(homedir(), platform === "darwin" ? "Library/Caches" : ".cache");
  const chosen = platform === "win32" ? env.LOCALAPPDATA : env.XDG_CACHE_HOME;
  return resolve(chosen || usual, "create-mcp-server");
}

const remove = (path: string): Promise<void> => rm(path, { recursive: true, force: true });

/** A fetch that was killed outright could not clean up after itself. */
async function removeAbandoned(cache: string): Promise<void> {
  for (const name of await readdir(cache)) {
    if (!name.startsWith(partialPrefix)) continue;
    const stats = await stat(join(cache, name)).catch(() => undefined);
    if (stats && Date.now() - stats.mtimeMs > day) await remove(join(cache, name));
  }
}

async function install(folder: string, signal?: AbortSignal): Promise<void> {
  const dependencies = { [packageName]: inspectorVersion };
  await writeFile(join(folder, "package.json"), JSON.stringify({ private: true, dependencies }));
  signal?.throwIfAborted();
  const flags = [
    ["--global=false", "--dry-run=false", "--loglevel=error"],
    ["--ignore-scripts", "--no-audit", "--no-fund"],
    // It asks for Node 22 and works on 20. Its optional packages serve the web UI and the keyring.
    ["--engine-strict=false", "--omit=optional"],
  ].flat();
  const npm = start("npm", ["install", ...flags], { cwd: folder, stdin: "ignore" });
  signal?.addEventListener("abort", () => void stop(npm));
  const { failed, stderr, shortMessage = "" } = await npm;
  if (failed) throw new Error(excerpt(stderr || shortMessage));
}

/** Installs beside the final folder and renames, so that folder is either whole or absent. */
async function fetchInto(cache: string, signal?: AbortSignal): Promise<string> {
  const folder = join(cache, `inspector-${inspectorVersion}`);
  const entry = join(folder, entryPath);
  if (existsSync(entry)) return entry;
  await mkdir(cache, { recursive: true });
  await removeAbandoned(cache);
  const partial = await mkdtemp(join(cache, partialPrefix));
  try {
    await install(partial, signal);
    // A cache cleaner may have left a shell of the folder.
    if (existsSync(folder) && !existsSync(entry)) await remove(folder);
    await rename(partial, folder).catch((error: unknown) => {
      // Another run got there first.
      if (!existsSync(entry)) throw error;
    });
    return entry;
  } finally {
    await remove(partial);
  }
}

/** The path of the Inspector's CLI, fetched once per machine. It may be awaited late, or never. */
export function fetchInspector({ signal }: { signal?: AbortSignal } = {}): Promise<string> {
  const cache = cacheFolder();
  const fetched = fetchInto(cache, signal).catch((error: unknown) => {
    interruption.throwIfAborted();
    throw new StepError(
      `npm could not fetch ${packageName}@${inspectorVersion} into ${cache}. Check the network, or set MCP_GEN_CACHE_DIR to a folder that you can write to.\n${messageOf(error)}`,
    );
  });
  fetched.catch(() => {});
  return fetched;
}
