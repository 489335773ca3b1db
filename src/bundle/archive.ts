// A .mcpb file is a zip archive with a manifest.json at its top.
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { unzipSync, type Zippable, zipSync } from "fflate";
import type { BundledFile } from "../targets/bundle-part.js";

const UNIX = 3;
const modeOf = (file?: BundledFile): number => (file?.executable ? 0o100755 : 0o100644);

export function pack(files: Map<string, BundledFile>): Uint8Array {
  const entries: Zippable = {};
  for (const [path, file] of files) {
    entries[path] = [file.bytes, { os: UNIX, attrs: modeOf(file) << 16 }];
  }
  // With one date for all files, the same build gives the same bytes.
  return zipSync(entries, { mtime: new Date(2000, 0, 1) });
}

export function writeFiles(folder: string, files: Map<string, BundledFile>): void {
  for (const [path, file] of files) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), file.bytes, { mode: modeOf(file) });
  }
}

/** `packed` gives the files' modes, which fflate does not read back. */
export function unpack(
  archive: Uint8Array,
  folder: string,
  packed: Map<string, BundledFile>,
): void {
  const entries = Object.entries(unzipSync(archive));
  writeFiles(
    folder,
    new Map(entries.map(([path, bytes]) => [path, { ...packed.get(path), bytes }])),
  );
}

export function isBundle(bytes: Uint8Array): boolean {
  try {
    return "manifest.json" in unzipSync(bytes, { filter: ({ name }) => name === "manifest.json" });
  } catch {
    return false;
  }
}
