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

/** Reads the style of `model`, and from the other files what that one does not show. */
export function detectStyle(model: Source, texts: string[]): Style {
  const [first] = model.imports;
  const all = [model.text, ...texts];
  const relative = firstMatch(all, /\bfrom\s*["'](\.\.?\/[^"'\n]*?(?<!\.json))["']/);
  return {
    quote: model.text[first?.source.start ?? -1] === "'" ? "'" : '"',
    semicolon: !first || model.text[first.end! - 1] === ";" ? ";" : "",
    indent: firstMatch(all, /^\S.*[{([]\r?\n(\t| +)[^\s*]/m) ?? "  ",
    eol: /\r?\n/.exec(model.text)?.[0] === "\r\n" ? "\r\n" : "\n",
    extension: relative === undefined ? ".js" : extensionOf(relative),
  };
}

function extensionOf(specifier: string): Style["extension"] {
  if (/\.[cm]?tsx?$/.test(specifier)) return ".ts";
  return /\.[cm]?jsx?$/.test(specifier) ? ".js" : "";
}

export function firstMatch(texts: string[], pattern: RegExp): string | undefined {
  for (const text of texts) {
    const match = pattern.exec(text);
    if (match) return match[1];
  }
  return undefined;
}
