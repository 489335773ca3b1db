import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { execaSync } from "execa";

export const serverPath = (name) => fileURLToPath(new URL(`servers/${name}.js`, import.meta.url));

/** What a test server recorded in a folder. */
export function events(folder) {
  const path = join(folder, "events.jsonl");
  if (!existsSync(path)) return [];
  return readFileSync(path, "utf8")
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
}

/** An orphan that nobody has reaped yet is dead, although it still has its id. */
export const isRunning = (pid) =>
  /^[^Z]/.test(
    execaSync("ps", ["-o", "stat=", "-p", String(pid)], { reject: false }).stdout.trim(),
  );
