// Part of the built server. Code that names a file by its own place calls these: see files.js.
import { existsSync } from "node:fs";
import { dirname, join, relative, sep } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";

const build = () => dirname(fileURLToPath(import.meta.url));

/** Where a file of the source is, or would be if the source were here. */
export const pathOf = (fromRoot) => join(build(), "..", fromRoot);
export const urlOf = (fromRoot) => pathToFileURL(pathOf(fromRoot)).href;

/** The file that the source means: the project's own if it is here, or else the build's copy. */
export function file(place) {
  const isUrl = place instanceof URL || place.startsWith("file:");
  const path = isUrl ? fileURLToPath(place) : place;
  const copies = join(build(), "files");
  const fromRoot = relative(`${path}${sep}`.startsWith(copies + sep) ? copies : pathOf("."), path);
  const [own, copy] = [pathOf(fromRoot), join(copies, fromRoot)];
  const isCopied = fromRoot.split(sep)[0] !== ".." && existsSync(copy);
  const found = isCopied && !existsSync(own) ? copy : own;
  // A URL that is resolved against a folder's needs the slash at its end.
  return inFormOf(place, /[\\/]$/.test(path) ? join(found, sep) : found);
}

/** The built form of a script that the source starts, such as a worker. */
export function script(place, builtUrl) {
  return inFormOf(place, fileURLToPath(builtUrl));
}

/** The same behind a file that turns source maps on, for a new thread or process. */
export function starter(place, builtUrl) {
  return script(place, builtUrl.replace(/js$/, "start.js"));
}

function inFormOf(place, path) {
  if (place instanceof URL) return pathToFileURL(path);
  return place.startsWith("file:") ? pathToFileURL(path).href : path;
}
