import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { messageOf, UsageError } from "../../../core/errors.js";
import { plainText } from "../../../core/text.js";
import { findUp, readText } from "../../../system/files.js";

export interface Manifest {
  name?: string;
  main?: string;
  bin?: string | Record<string, string>;
  dependencies?: Record<string, string>;
  devDependencies?: Record<string, string>;
  peerDependencies?: Record<string, string>;
}

export function readManifest(root: string): Manifest {
  const path = join(root, "package.json");
  const text = plainText(readText(path) ?? "{}");
  try {
    return { ...JSON.parse(text) };
  } catch (error) {
    throw new UsageError(`${path} is not JSON: ${messageOf(error)}. Mend it and try again.`);
  }
}

export const declaredRange = (manifest: Manifest, name: string): string | undefined =>
  ({ ...manifest.peerDependencies, ...manifest.devDependencies, ...manifest.dependencies })[name];

/** Whether the version of a package that the project will run is below `major.minor`. */
export function isOlder(root: string, name: string, major: number, minor: number): boolean {
  const path = join("node_modules", name, "package.json");
  const holder = findUp(path, root);
  const version: string = holder
    ? JSON.parse(readFileSync(join(holder, path), "utf8")).version
    : (declaredRange(readManifest(root), name) ?? "");
  const [, caret, first, second] = /^(?:(\^)|~)?(\d+)(?:\.(\d+))?/.exec(version) ?? [];
  return Number(first) < major || (Number(first) === major && !caret && Number(second) < minor);
}

const skippedFolder = /^(\..*|__.*__|node_modules|dist|build|out|coverage|tests?|e2e|fixtures)$/;
const sourceFile = /(?<!\.(d|test|spec))\.([cm]?ts|tsx)$/;

/** The project's TypeScript, without its tests, build output and nested packages. */
export function listSources(root: string, folder = ""): string[] {
  return readdirSync(join(root, folder), { withFileTypes: true })
    .flatMap((entry) => {
      const path = folder + entry.name;
      if (!entry.isDirectory()) return entry.isFile() && sourceFile.test(path) ? path : [];
      const skip = skippedFolder.test(entry.name) || existsSync(join(root, path, "package.json"));
      return skip ? [] : listSources(root, `${path}/`);
    })
    .sort();
}

/** The file that starts the built server, relative to the root, if package.json names one. */
export function entryScript({ bin, main }: Manifest): string | undefined {
  const bins = typeof bin === "string" ? [bin] : Object.values(bin ?? {});
  return (bins.length === 1 ? bins[0] : main)?.replace(/^\.\//, "");
}
