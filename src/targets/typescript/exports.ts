import { UsageError } from "../../core/errors.js";
import type { Project } from "../../project/project.js";
import { plainText, styledLike } from "../../core/text.js";

export const itemFolders = ["src/tools", "src/resources", "src/prompts"] as const;

// Only at the start of a line, so that a line that was commented out does not count.
const exportLine =
  /^[ \t\uFEFF]*export\s*(?:\{([^{}]*)\}|\*)\s*from\s*["']\.\/([^"'\n]+?)(?:\.[jt]s)?["'];?[ \t]*(?:\/\/.*)?(?:\r?\n)?/gm;

const indexOf = (path: string): string => path.replace(/[^/]+$/, "index.ts");

/** The files that a folder's index.ts exports from, each with the names that it takes. */
export function listExports({ files }: Project, folder: string): Map<string, string[]> {
  const lines = (files.read(`${folder}/index.ts`) ?? "").matchAll(exportLine);
  return new Map(
    [...lines].map(([, names = "", stem]) => [
      `${folder}/${stem}.ts`,
      names.match(/[\w$]+(?=\s*(,|$))/g) ?? [],
    ]),
  );
}

export function addExport({ files }: Project, path: string, line: string): void {
  const index = indexOf(path);
  const before = files.read(index);
  if (before === undefined) throw new UsageError(`${index} is missing. Restore it and try again.`);
  const gap = /(^|\n)$/.test(plainText(before.slice(-1))) ? "" : "\n";
  files.write(index, before + styledLike(before.slice(1), gap + line));
}

export function removeExport({ files }: Project, path: string): void {
  const index = indexOf(path);
  const before = files.read(index);
  if (before === undefined) return;
  const text = before.replace(exportLine, (line, _names, stem) =>
    path === index.replace(/index\.ts$/, () => `${stem}.ts`) ? "" : line,
  );
  files.write(index, text);
}

/** What a source file defines, as far as it is written the way that we write it. */
export const definitionsIn = (text: string): { variable: string; type: string; name: string }[] =>
  [
    ...text.matchAll(
      /\bconst ([\w$]+) = define(Tool|Handle|Resource|Prompt)\(\{\s*name: ["']([^"']+)["']/g,
    ),
  ].map(([, variable, type, name]) => ({ variable: variable!, type: type!, name: name! }));
