import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { scratch } from "../support/cli.js";

/** Everything below a folder but node_modules: each file's text, and null for a folder. */
export function snapshot(root, folder = "") {
  return Object.fromEntries(
    readdirSync(join(root, folder), { withFileTypes: true })
      .filter(({ name }) => name !== "node_modules")
      .flatMap((entry) => {
        const path = folder + entry.name;
        if (!entry.isDirectory()) return [[path, read(root, path)]];
        return [[`${path}/`, null], ...Object.entries(snapshot(root, `${path}/`))];
      }),
  );
}

export const read = (root, path) => readFileSync(join(root, path), "utf8");
export const readJson = (root, path) => JSON.parse(read(root, path));

export function write(root, path, text, options) {
  mkdirSync(dirname(join(root, path)), { recursive: true });
  writeFileSync(join(root, path), text, options);
}

export const edit = (root, path, change) => write(root, path, change(read(root, path)));

export function editJson(root, path, change) {
  const value = readJson(root, path);
  change(value);
  write(root, path, `${JSON.stringify(value, null, 2)}\n`);
}

/** Makes a project look as if an earlier version had written a file differently. */
export function age(root, path, change) {
  const text = change(existsSync(join(root, path)) ? read(root, path) : "");
  write(root, path, text);
  editJson(root, ".mcp-gen/pristine.json", (texts) => (texts[path] = text));
  editJson(root, ".mcp-gen/project.json", (state) => (state.version = "0.0.9"));
}

/** The environment in which a command is killed before its `nth` change to the disk, or call of `only`. */
export const killedAt = (nth, only) => ({
  NODE_OPTIONS: `--require ${JSON.stringify(fileURLToPath(new URL("kill.cjs", import.meta.url)))}`,
  KILL_AT: `${nth}`,
  KILL_ON: only,
});

/** A PATH on which `name` is a shell script. */
export function pathWith(name, body, rest = process.env.PATH) {
  const folder = scratch();
  write(folder, name, `#!/bin/sh\n${body}\n`, { mode: 0o755 });
  return `${folder}${delimiter}${rest}`;
}

export function isRunning(pid) {
  try {
    // A killed orphan stays a zombie where nothing reaps it, as in a container.
    return process.platform === "linux"
      ? !/\) Z /.test(read("/proc", `${pid}/stat`))
      : process.kill(pid, 0);
  } catch {
    return false;
  }
}

export const awkwardText = 'R&D\'s "fast" <notes> \\ `${x}` {{y}} */ $& #1:\nnaïve ✓';
