import { join } from "node:path";
import { lineEndOf } from "../../../core/text.js";
import { readText } from "../../../system/files.js";
import { detached } from "./files.js";
import { declaredRange, readManifest } from "./project.js";
import type { Source } from "./source.js";

/** How a project writes its code, as far as a new file and two new lines need to know. */
export interface Style {
  quote: '"' | "'";
  semicolon: ";" | "";
  /** One level: a tab or some spaces. */
  indent: string;
  eol: "\n" | "\r\n";
  /** The ending of a relative import of a `.ts` file. */
  extension: ".js" | ".ts" | "";
}

const cluePatterns = {
  relativeImport:
    /\bfrom\s*["'](\.\.?\/[^"'\n]*?(?<!\.(?:json|html|css|md|txt|svg|sql|wasm|ya?ml)))["']/,
  indent: /^\S.*[{([]\r?\n(\t| +)[^\s*]/m,
  zodImport: /^(import (?:z|\* as z|\{ ?z ?\}) from ["']zod(?:\/v[34])?["'])/m,
};

/** Samples of the project's code. One file may not show them all. */
export type Clues = Partial<Record<keyof typeof cluePatterns, string>>;

/** Fills in what `known` lacks from one more file. */
export function addClues(known: Clues, text: string): Clues {
  const clues = { ...known };
  for (const key of Object.keys(cluePatterns) as (keyof Clues)[]) {
    const match = known[key] ? null : cluePatterns[key].exec(text);
    if (match) clues[key] = detached(match[1]);
  }
  return clues;
}

export function detectStyle(root: string, model: Source, clues: Clues): Style {
  const [first] = model.imports;
  const { indent = "  ", relativeImport } = clues;
  return {
    quote: model.text[first?.source.start ?? -1] === "'" ? "'" : '"',
    semicolon: !first || model.text[first.end! - 1] === ";" ? ";" : "",
    indent,
    eol: lineEndOf(model.text),
    extension: relativeImport ? extensionOf(relativeImport) : firstExtension(root),
  };
}

/** For a project that has no relative import yet. */
function firstExtension(root: string): Style["extension"] {
  // Next.js does not look for a.ts when it is asked for a.js, and neither does `node a.ts`.
  const manifest = readManifest(root);
  if (declaredRange(manifest, "next")) return "";
  const scripts = Object.values(manifest.scripts ?? {}).join("\n");
  // Neither does ts-node in a CommonJS project.
  if (manifest.type !== "module" && /\bts-node\b/.test(scripts)) return "";
  if (/(^|\s)node( (?!--test|--import|--loader|--require)--\S+)* \S+\.[cm]?ts\b/.test(scripts))
    return ".ts";
  const config = readText(join(root, "tsconfig.json")) ?? "";
  return /^[^/\n]*"allowImportingTsExtensions"\s*:\s*true/m.test(config) ? ".ts" : ".js";
}

function extensionOf(specifier: string): Style["extension"] {
  if (/\.[cm]?tsx?$/.test(specifier)) return ".ts";
  return /\.[cm]?jsx?$/.test(specifier) ? ".js" : "";
}
