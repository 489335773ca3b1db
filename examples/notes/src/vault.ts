import { constants } from "node:fs";
import { appendFile, lstat, readdir, readFile, realpath, stat, unlink } from "node:fs/promises";
import { basename, dirname, extname, isAbsolute, join, relative, resolve, sep } from "node:path";
import { ToolError } from "./runtime/index.js";

const markdown = "text/markdown";
const types: Record<string, string> = {
  ".md": markdown,
  ".png": "image/png",
  ".jpg": "image/jpeg",
  ".jpeg": "image/jpeg",
  ".gif": "image/gif",
  ".webp": "image/webp",
};
const maxFileBytes = 5_000_000;

export const typeOf = (path: string): string | undefined => types[extname(path).toLowerCase()];

export const isNote = (path: string): boolean => typeOf(path) === markdown;

const isHidden = (name: string): boolean => name.startsWith(".");

/** The notes and images in one folder. No path or link leads out of it, or to a hidden file. */
export class Vault {
  readonly #root: string;

  private constructor(root: string) {
    this.#root = root;
  }

  static async open(folder: string): Promise<Vault> {
    const stats = await stat(folder).catch(() => undefined);
    if (!stats?.isDirectory()) throw new Error(`NOTES_DIR is not a folder: ${folder}`);
    return new Vault(await realpath(folder));
  }

  /** Every file's path, with forward slashes. Links and unreadable folders are left out. */
  async list(prefix: string = ""): Promise<string[]> {
    const paths: string[][] = [];
    for (const entry of await readdir(join(this.#root, prefix), { withFileTypes: true })) {
      const path = prefix + entry.name;
      if (isHidden(entry.name)) continue;
      if (entry.isDirectory()) paths.push(await this.list(`${path}/`).catch(() => []));
      else if (entry.isFile() && typeOf(path)) paths.push([path]);
    }
    return paths.flat().sort();
  }

  /** Gives undefined if the vault has no such file. */
  async read(path: string): Promise<Buffer | undefined> {
    const file = await this.#locate(path);
    const stats = file && (await lstat(file).catch(() => undefined));
    if (!stats || !stats.isFile()) return undefined;
    if (stats.size > maxFileBytes) throw new ToolError(`${path} is larger than 5 MB.`);
    return readFile(file, { flag: constants.O_RDONLY | constants.O_NOFOLLOW });
  }

  /** Starts the note if it does not exist. */
  async append(path: string, text: string): Promise<void> {
    const { O_WRONLY, O_APPEND, O_CREAT, O_NOFOLLOW } = constants;
    const flag = O_WRONLY | O_APPEND | O_CREAT | O_NOFOLLOW;
    await appendFile(await this.#note(path), text, { flag });
  }

  async delete(path: string): Promise<void> {
    await unlink(await this.#note(path)).catch((error: NodeJS.ErrnoException) => {
      throw error.code === "ENOENT" ? new ToolError(`There is no note ${path}.`) : error;
    });
  }

  async #note(path: string): Promise<string> {
    const file = isNote(path) && (await this.#locate(path));
    const stats = file ? await lstat(file).catch(() => undefined) : undefined;
    if (file && (!stats || stats.isFile())) return file;
    throw new ToolError(`${path} is no .md file in an existing folder of the notes.`);
  }

  /** Resolves the folder's links before it checks the path. Callers refuse a file that is a link. */
  async #locate(path: string): Promise<string | undefined> {
    if (!typeOf(path) || path.includes("\0")) return undefined;
    const wanted = resolve(this.#root, path);
    const folder = await realpath(dirname(wanted)).catch(() => undefined);
    if (!folder) return undefined;
    const file = join(folder, basename(wanted));
    const way = relative(this.#root, file);
    // ".." counts as hidden too.
    return isAbsolute(way) || way.split(sep).some(isHidden) ? undefined : file;
  }
}
