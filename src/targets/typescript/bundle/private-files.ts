// Tells the files that belong to the author's installation, which a bundle never holds.
import { realpathSync } from "node:fs";

/** Also .env.local, .env-old, .envrc and prod.env.bak. */
const settingsName =
  /(^|[\\/])(\.env(rc)?|\.dev\.vars|\.npmrc)([^a-z\\/][^\\/]*)?$|\.env(~|\.(bak|old|orig|local))?$/i;
const dataName = /\.(sqlite3?|db)(-journal|-wal|-shm)?$|\.(mcpb|p12|pfx)$/i;
const privateKey = /PRIVATE KEY-----(\r?\n|\\n)[A-Za-z\d+/]{40}/;

export const isSettingsFile = (path: string): boolean => settingsName.test(path);

/** MCP_STORE_URL can give the file any name, so it is known by its table. */
const isStore = (bytes: Buffer): boolean =>
  bytes.toString("latin1", 0, 15) === "SQLite format 3" &&
  bytes.includes("expires_at INTEGER, PRIMARY KEY (scope, key)");

/** A link counts as the file that it leads to. */
export function isPrivate(file: string, bytes: Buffer): boolean {
  const names = [file, realpathSync(file)];
  if (names.some((name) => isSettingsFile(name) || dataName.test(name))) return true;
  // A library that is built in may have a sample key in its code.
  return isStore(bytes) || (!/\.[cm]?js$/.test(file) && privateKey.test(bytes.toString("latin1")));
}
