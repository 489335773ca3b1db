import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { messageOf, UsageError } from "../../../core/errors.js";
import { plainText } from "../../../core/text.js";
import { findUp, readText } from "../../../system/files.js";

export interface Manifest {
  name?: string;
  type?: string;
  scripts?: Record<string, string>;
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

/** Whether a package is declared, or installed for another's sake. */
export const hasPackage = (root: string, name: string): boolean =>
  Boolean(declaredRange(readManifest(root), name) ?? findUp(join("node_modules", name), root));

/** Before an install, npm may yet bring a package for another's sake. pnpm and Plug'n'Play do not. */
export const cannotResolve = (root: string, name: string): boolean =>
  !hasPackage(root, name) &&
  (existsSync(join(root, "node_modules")) || Boolean(findUp(["pnpm-lock.yaml", ".pnp.cjs"], root)));

/** Whether the version of a package that the project will run is below `major.minor`. */
export function isPackageBelow(root: string, name: string, major: number, minor: number): boolean {
  const path = join("node_modules", name, "package.json");
  const holder = findUp(path, root);
  const version: string = holder
    ? JSON.parse(readFileSync(join(holder, path), "utf8")).version
    : (declaredRange(readManifest(root), name) ?? "");
  const [, caret, first, second] = /^(?:(\^)|~)?(\d+)(?:\.(\d+))?/.exec(version) ?? [];
  return Number(first) < major || (Number(first) === major && !caret && Number(second) < minor);
}

/** The file that starts the built server, relative to the root, if package.json names one. */
export function entryScript({ bin, main }: Manifest): string | undefined {
  const bins = typeof bin === "string" ? [bin] : Object.values(bin ?? {});
  return (bins.length === 1 ? bins[0] : main)?.replace(/^\.\//, "");
}
