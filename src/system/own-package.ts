import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { plainText } from "../core/text.js";
import { listFiles } from "./files.js";

// Resolved through "imports", so that it is found from src/ and from dist/ alike.
const manifestPath = createRequire(import.meta.url).resolve("#package.json");

export const packageRoot = dirname(manifestPath);

export const manifest: {
  version: string;
  bin: Record<string, string>;
  engines: { node: string };
  dependencies: Record<string, string>;
  devDependencies: Record<string, string>;
} = JSON.parse(readFileSync(manifestPath, "utf8"));

export const readChangelog = (): string =>
  plainText(readFileSync(join(packageRoot, "CHANGELOG.md"), "utf8"));

/** The text of a file below templates/. */
export const readTemplate = (path: string): string =>
  plainText(readFileSync(join(packageRoot, "templates", path), "utf8"));

/** A backend's SQL or Lua, from its one copy. */
export const readStatements = (file: string): string =>
  plainText(readFileSync(join(packageRoot, "spec/statements", file), "utf8"));

/** Every file below a folder of templates/, relative to that folder. */
export const listTemplates = (folder: string): string[] =>
  listFiles(join(packageRoot, "templates"), folder).map((path) => path.slice(folder.length + 1));
