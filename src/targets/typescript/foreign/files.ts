import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { UsageError } from "../../../core/errors.js";

const megabyte = 1024 * 1024;
const maxProjectBytes = 200 * megabyte;
/** A syntax tree takes about 60 times the memory of its text. */
export const maxParsedLength = 2 * megabyte;

const skippedFolder = /^(\..*|__.*__|node_modules|tests?|e2e|fixtures)$/;
const outputFolder = /^(dist|build|out|coverage)$/;
const codeFile = /(?<!\.(d|test|spec))\.([cm]?[jt]s|[jt]sx)$/;

export interface Listing {
  /** TypeScript files, without tests and build output. Like the rest, sorted paths from the root. */
  sources: string[];
  /** JavaScript files. */
  scripts: string[];
  /** Folders with a package.json of their own. Their files are not listed. */
  packages: string[];
}

export function listProject(root: string): Listing {
  const listing: Listing = { sources: [], scripts: [], packages: [] };
  let bytes = 0;
  function visit(folder: string): void {
    for (const entry of readdirSync(join(root, folder), { withFileTypes: true })) {
      const path = folder + entry.name;
      if (entry.isDirectory()) {
        // Below src, `build` is source, such as the tools that start builds.
        const isOutput = outputFolder.test(entry.name) && !folder.startsWith("src/");
        if (isOutput || skippedFolder.test(entry.name)) continue;
        if (existsSync(join(root, path, "package.json"))) listing.packages.push(path);
        else visit(`${path}/`);
      } else if (entry.isFile() && codeFile.test(path)) {
        const { size } = statSync(join(root, path));
        if (/tsx?$/.test(path)) {
          listing.sources.push(path);
          bytes += size;
        } else if (size <= maxParsedLength) listing.scripts.push(path);
      }
    }
  }
  visit("");
  if (bytes > maxProjectBytes) {
    throw new UsageError(
      `${root} has ${Math.ceil(bytes / megabyte)} MB of TypeScript, and add-tool reads at most ${maxProjectBytes / megabyte} MB. Give the server's folder a package.json of its own, and run the command there.`,
    );
  }
  for (const paths of Object.values(listing)) paths.sort();
  return listing;
}

/** Reads one file at a time, so that memory does not grow with the project. */
export function* readEach(root: string, paths: string[]): Generator<[path: string, text: string]> {
  for (const path of paths) yield [path, readFileSync(join(root, path), "utf8")];
}

/** A copy that is safe to keep: in V8, a piece of a string keeps the whole string in memory. */
export const detached = <T>(value: T): T => structuredClone(value);
