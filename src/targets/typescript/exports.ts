// The index.ts of each folder of items, which says what the server has.
import { posix } from "node:path";
import type { Node } from "@babel/types";
import { messageOf, UsageError } from "../../core/errors.js";
import { plainText, refuseConflictMarkers, styledLike } from "../../core/text.js";
import type { Project } from "../../project/project.js";
import { nameOf, parseModule } from "./syntax.js";

export const itemFolders = ["src/tools", "src/resources", "src/prompts"] as const;

/** A statement of an index that takes values from a file. */
interface Link {
  path: string;
  /** The names that it exports. `export *` has none. */
  names: string[];
  /** Where it stands. If it has its lines to itself, this covers them whole. */
  start: number;
  end: number;
}

const indexOf = (path: string): string =>
  `${itemFolders.find((folder) => path.startsWith(`${folder}/`))}/index.ts`;

function rangeOf(text: string, { start, end }: Node): Pick<Link, "start" | "end"> {
  const before = text.slice(text.lastIndexOf("\n", start!) + 1, start!).replace("\uFEFF", "");
  const after = /^[ \t]*(\/\/.*)?(\r?\n|$)/.exec(text.slice(end!))?.[0];
  return before.trim() || after === undefined
    ? { start: start!, end: end! }
    : { start: start! - before.length, end: end! + after.length };
}

function linksIn(index: string, text: string): Link[] {
  refuseConflictMarkers(index, text);
  // A new index has only line comments, and is not worth loading the parser for.
  if (!/^\s*[^/\s]|\/\*/m.test(text)) return [];
  let body;
  try {
    body = parseModule(index, text).program.body;
  } catch (error) {
    throw new UsageError(`${index} cannot be read: ${messageOf(error)} Mend it and try again.`);
  }
  return body.flatMap((node) => {
    if (node.type !== "ExportNamedDeclaration" && node.type !== "ExportAllDeclaration") return [];
    if (!node.source?.value.startsWith(".") || node.exportKind === "type") return [];
    const stem = node.source.value.replace(/\.[jt]s$/, "");
    const specifiers = node.type === "ExportNamedDeclaration" ? node.specifiers : [];
    return {
      path: posix.join(posix.dirname(index), `${stem}.ts`),
      names: specifiers.map(({ exported }) => nameOf(exported)!),
      ...rangeOf(text, node),
    };
  });
}

/** The files that a folder's index.ts exports from, each with the names that it takes. */
export function listExports({ files }: Project, folder: string): Map<string, string[]> {
  const index = `${folder}/index.ts`;
  const exports = new Map<string, string[]>();
  for (const { path, names } of linksIn(index, files.read(index) ?? "")) {
    exports.set(path, [...(exports.get(path) ?? []), ...names]);
  }
  return exports;
}

/**
 * Adds a file's export lines at the end, or, with `inOrder`, at their place in the alphabet. There
 * the additions of two branches seldom meet, but finding it means parsing the index.
 */
export function addExport({ files }: Project, path: string, lines: string, inOrder = false): void {
  const index = indexOf(path);
  const text = files.read(index);
  if (text === undefined) throw new UsageError(`${index} is missing. Restore it and try again.`);
  const links = inOrder ? linksIn(index, text) : [];
  const at = links.findLast((link) => link.path < path)?.end ?? links[0]?.start ?? text.length;
  const head = text.slice(0, at);
  const gap = /(^|\n)$/.test(plainText(head.slice(-1))) ? "" : "\n";
  files.write(index, head + styledLike(text.slice(1), gap + lines) + text.slice(at));
}

/** Takes the lines that export from these files out of every index. */
export function removeExports({ files }: Project, paths: string[]): void {
  for (const index of itemFolders.map((folder) => `${folder}/index.ts`)) {
    let text = files.read(index);
    if (text === undefined) continue;
    for (const { path, start, end } of linksIn(index, text).reverse()) {
      if (paths.includes(path)) text = text.slice(0, start) + text.slice(end);
    }
    files.write(index, text);
  }
}
