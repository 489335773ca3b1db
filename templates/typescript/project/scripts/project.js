// What the other scripts need to know of this project and its installed packages.
import { existsSync, readdirSync, readFileSync, realpathSync, statSync } from "node:fs";
import { dirname, isAbsolute, join, relative, sep } from "node:path";

export const root = dirname(import.meta.dirname);

export function readJson(path) {
  return JSON.parse(new TextDecoder().decode(readFileSync(path)));
}

export function manifestOf(folder) {
  return readJson(join(folder, "package.json"));
}

/** The text of each of your source files. */
export function sourceTexts() {
  return readdirSync(join(root, "src"), { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile() && /\.[cm]?[jt]s$/.test(entry.name))
    .map((entry) => join(entry.parentPath, entry.name))
    .filter((path) => !fromRoot(path).startsWith("src/runtime/"))
    .map((path) => readFileSync(path, "utf8"));
}

/** A path from the project's folder, written alike on every system. */
export function fromRoot(path) {
  return relative(root, path).replaceAll(sep, "/");
}

export function isWithin(folder, path) {
  const way = relative(folder, path);
  return way.split(sep)[0] !== ".." && !isAbsolute(way);
}

/** Also .env.local, .env-old, .envrc and prod.env.bak. */
const SETTINGS_NAME =
  /(^|[\\/])(\.env(rc)?|\.dev\.vars|\.npmrc)([^a-z\\/][^\\/]*)?$|\.env(~|\.(bak|old|orig|local))?$/i;
const KEY_OR_DATA_NAME = /\.(pem|key|p12|pfx)$|\.(sqlite3?|db)(-journal|-wal|-shm)?$/i;

/** Secrets and stored data, which belong to one installation and are never copied from it. */
export function isPrivate(path) {
  const isFile = statSync(path, { throwIfNoEntry: false })?.isFile();
  const names = isFile ? [path, realpathSync(path)] : [path];
  if (names.some((name) => SETTINGS_NAME.test(name) || KEY_OR_DATA_NAME.test(name))) return true;
  return Boolean(isFile) && isStore(readFileSync(path));
}

/** MCP_STORE_URL can give the file any name, so it is known by its table. */
function isStore(bytes) {
  return (
    bytes.toString("latin1", 0, 15) === "SQLite format 3" &&
    bytes.includes("expires_at INTEGER, PRIMARY KEY (scope, key)")
  );
}

/** The real folder of the package that code in `folder` gets by this name, if it is installed. */
export function findPackage(name, folder) {
  const candidate = join(folder, "node_modules", name);
  if (existsSync(join(candidate, "package.json"))) return realpathSync(candidate);
  return dirname(folder) === folder ? undefined : findPackage(name, dirname(folder));
}

/** The folder of the package that a file is part of. */
export function packageOf(path) {
  const folder = dirname(path);
  // Some packages have a package.json in a subfolder too, with no name.
  const isTop = existsSync(join(folder, "package.json")) && manifestOf(folder).name;
  return isTop || folder === root || folder === path ? folder : packageOf(folder);
}

export function isFromRegistry(folder) {
  return (isWithin(root, folder) ? fromRoot(folder) : folder)
    .split(/[\\/]/)
    .includes("node_modules");
}

/** Whether a dependency is a folder of your own, such as a package of your workspace. */
export function isLocal(name, version) {
  const folder = findPackage(name, root);
  return /^(workspace|link|portal):/.test(version) || (folder && !isFromRegistry(folder));
}

/** A stdio client waits for every start, and these load several times faster when built in. */
const ALWAYS_BUILT_IN = ["@modelcontextprotocol/server", "dotenv", "pino", "zod"];

/** Your code may share these with a package, as its peer. Then both must get the same copy. */
const SHARED = [...ALWAYS_BUILT_IN, "hono", "jose", "@redis/client"];

/** The names of the packages that the build loads from node_modules. All others are built in. */
export function externalPackages() {
  const { dependencies, optionalDependencies, peerDependencies } = manifestOf(root);
  const installed = { ...peerDependencies, ...optionalDependencies, ...dependencies };
  function hasBuiltInPeer(name) {
    const folder = findPackage(name, root);
    const peers = Object.keys((folder && manifestOf(folder).peerDependencies) ?? {});
    return peers.some(
      (peer) => SHARED.includes(peer) && !installed[peer] && findPackage(peer, root),
    );
  }
  return Object.entries(installed)
    .filter(([name, version]) => !ALWAYS_BUILT_IN.includes(name) && !isLocal(name, version))
    .map(([name]) => name)
    .filter((name) => !hasBuiltInPeer(name));
}
