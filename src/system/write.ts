import { randomInt } from "node:crypto";
import { basename, dirname, join } from "node:path";
import fs from "fs-extra";
import writeFileAtomic from "write-file-atomic";

/**
 * Gives a file its text in one step, keeping any link that leads to it. Without a `mode`, it keeps
 * its permissions too.
 */
export function writeText(path: string, text: string, mode?: number): void {
  if (!fs.existsSync(path)) return writeNew(path, text, mode);
  writeFileAtomic.sync(path, "", {
    mode,
    // The library ignores a short write, so on a full disk it would put half a text in place.
    tmpfileCreated: (temporary) => fs.writeFileSync(temporary, text),
  });
}

/** A project has hundreds of these. With nothing to keep or lose, none waits for the disk. */
function writeNew(path: string, text: string, mode?: number): void {
  const temporary = `${path}.${randomInt(1e9, 1e10)}`;
  try {
    fs.writeFileSync(temporary, text, { mode, flag: "wx" });
    fs.renameSync(temporary, path);
  } catch (error) {
    fs.rmSync(temporary, { force: true });
    throw error;
  }
}

/** Removes the temporary file, PATH.NUMBER, of a process that was killed as it wrote one of `texts`. */
export function removeTemporary(path: string, texts: (string | undefined)[]): void {
  const target = fs.existsSync(path) ? fs.realpathSync(path) : path;
  const folder = dirname(target);
  if (!fs.existsSync(folder) || !fs.statSync(folder).isDirectory()) return;
  for (const name of fs.readdirSync(folder)) {
    if (/^(.*)\.\d{5,10}$/.exec(name)?.[1] !== basename(target)) continue;
    const written = fs.readFileSync(join(folder, name), "utf8");
    if (texts.some((text) => text?.startsWith(written))) fs.unlinkSync(join(folder, name));
  }
}

/** Removes `folder` and its parents up to `last`, as long as they are empty. */
export function removeEmpty(folder: string, last: string): void {
  try {
    for (let each = folder; each.length >= last.length; each = dirname(each)) fs.rmdirSync(each);
  } catch {
    // It holds something, or is gone already.
  }
}
