import {
  existsSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  statSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { dirname, isAbsolute, join, relative, resolve, sep } from "node:path";
import { any } from "empathic/find";
import { messageOf, UsageError } from "../core/errors.js";

// Fatal, because text that was decoded with losses would be written back with them.
const utf8 = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });

const maxFileMb = 128;

/** A file's exact text, BOM and line ends included, or undefined if there is no such file. */
export function readText(path: string): string | undefined {
  try {
    if (statSync(path).size > maxFileMb * 2 ** 20) throw new Error(`it is over ${maxFileMb} MB.`);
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
  const list = [names].flat();
  const found = any(list, { cwd: start });
  // A name may be a path, such as "node_modules/zod".
  const name = found && list.find((each) => found.endsWith(join(sep, each)));
  return name && resolve(found.slice(0, -name.length));
}

/** Every file below `folder`, as a path from `root` with forward slashes, in a fixed order. */
export function listFiles(root: string, folder: string): string[] {
  if (!existsSync(join(root, folder))) return [];
  return readdirSync(join(root, folder), { withFileTypes: true, recursive: true })
    .filter((entry) => entry.isFile())
    .map(({ parentPath, name }) => relative(root, join(parentPath, name)).replaceAll(sep, "/"))
    .sort();
}

/** The path itself if it exists, or else the nearest folder above it that does. */
export function nearestExisting(path: string): string {
  return existsSync(path) || path === dirname(path) ? path : nearestExisting(dirname(path));
}

/** An absolute path, with its links followed if it exists. */
export const realPath = (path: string): string =>
  existsSync(path) ? realpathSync(path) : resolve(path);

/** Whether `path` is `folder` or lies below it. Links are not followed. */
export function isInside(folder: string, path: string): boolean {
  const way = relative(folder, path);
  return !isAbsolute(way) && way.split(sep)[0] !== "..";
}

/** Gives `work` an empty temporary folder, and removes it afterwards. */
export async function withScratchFolder<T>(work: (folder: string) => Promise<T>): Promise<T> {
  const folder = mkdtempSync(join(tmpdir(), "mcp-gen-"));
  try {
    return await work(folder);
  } finally {
    rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
  }
}
