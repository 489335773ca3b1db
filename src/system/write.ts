import { randomInt } from "node:crypto";
import {
  existsSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmdirSync,
  rmSync,
  statSync,
  unlinkSync,
  writeFileSync,
} from "node:fs";
import { basename, dirname, join } from "node:path";
import { realPath } from "./files.js";
import writeFileAtomic from "write-file-atomic";

/**
 * Gives a file its text in one step, keeping any link that leads to it. Without a `mode`, it keeps
 * its permissions too.
 */
export function writeText(path: string, text: string, mode?: number): void {
  if (!existsSync(path)) return writeNew(path, text, mode);
  writeFileAtomic.sync(path, "", {
    mode,
    // The library ignores a short write, so on a full disk it would put half a text in place.
    tmpfileCreated: (temporary) => writeFileSync(temporary, text),
  });
}

/** Skips fsync: a project has hundreds of new files, and a new file has no old text to lose. */
function writeNew(path: string, text: string, mode?: number): void {
  const temporary = `${path}.${randomInt(1e9, 1e10)}`;
  try {
    writeFileSync(temporary, text, { mode, flag: "wx" });
    renameSync(temporary, path);
  } catch (error) {
    rmSync(temporary, { force: true });
    throw error;
  }
}

/** Removes the temporary file, PATH.NUMBER, of a process that was killed as it wrote one of `texts`. */
export function removeTemporary(path: string, texts: (string | undefined)[]): void {
  const target = realPath(path);
  const folder = dirname(target);
  if (!existsSync(folder) || !statSync(folder).isDirectory()) return;
  for (const name of readdirSync(folder)) {
    if (/^(.*)\.\d{5,10}$/.exec(name)?.[1] !== basename(target)) continue;
    const written = readFileSync(join(folder, name), "utf8");
    if (texts.some((text) => text?.startsWith(written))) unlinkSync(join(folder, name));
  }
}

/** Removes `folder` and its parents up to `last`, as long as they are empty. */
export function removeEmpty(folder: string, last: string): void {
  try {
    for (let each = folder; each.length >= last.length; each = dirname(each)) rmdirSync(each);
  } catch {
    // It holds something, or is gone already.
  }
}
