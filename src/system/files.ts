import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { messageOf, UsageError } from "../core/errors.js";

// Fatal, because text that was decoded with losses would be written back with them.
const utf8 = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });

/** A file's exact text, BOM and line ends included, or undefined if there is no such file. */
export function readText(path: string): string | undefined {
  try {
    return utf8.decode(readFileSync(path));
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    if (code === "ENOENT") return undefined;
    throw new UsageError(
      code === "ERR_ENCODING_INVALID_ENCODED_DATA"
        ? `${path} is not UTF-8 text. Save it as UTF-8 and try again.`
        : `Cannot read ${path}: ${messageOf(error)}`,
    );
  }
}

/** The nearest folder, from `start` upwards, that holds one of `names`. */
export function findUp(names: string | string[], start: string): string | undefined {
  for (let folder = resolve(start); ; folder = dirname(folder)) {
    if ([names].flat().some((name) => existsSync(join(folder, name)))) return folder;
    if (folder === dirname(folder)) return undefined;
  }
}

/** Every file below `folder`, as a path from `root` with forward slashes, in a fixed order. */
export function listFiles(root: string, folder: string): string[] {
  if (!existsSync(join(root, folder))) return [];
  return readdirSync(join(root, folder), { withFileTypes: true })
    .flatMap((entry) => {
      const path = `${folder}/${entry.name}`;
      return entry.isDirectory() ? listFiles(root, path) : entry.isFile() ? path : [];
    })
    .sort();
}
