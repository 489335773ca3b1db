import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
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
