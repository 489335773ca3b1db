import { UsageError } from "./errors.js";

/** A file's text without what editors and git add on some systems: a BOM and CRLF line ends. */
export const plainText = (text: string): string =>
  text.replace(/^\uFEFF/, "").replaceAll("\r\n", "\n");

/** Gives plain `text` the BOM and the line ends of `original`. */
export function styledLike(original: string, text: string): string {
  const bom = original.startsWith("\uFEFF") ? "\uFEFF" : "";
  return bom + (original.includes("\r\n") ? text.replaceAll("\n", "\r\n") : text);
}

/** The line end of a text's first line. */
export const lineEndOf = (text: string): "\n" | "\r\n" =>
  /\r?\n/.exec(text)?.[0] === "\r\n" ? "\r\n" : "\n";

/** The number of the line that holds `offset`, from 1. */
export const lineAt = (text: string, offset: number): number =>
  text.slice(0, offset).split("\n").length;

export function refuseConflictMarkers(path: string, text: string): void {
  const at = text.search(/^\uFEFF?(<{7}|>{7})( |\r?$)/m);
  if (at < 0) return;

  throw new UsageError(
    `${path} has conflict markers, from line ${lineAt(text, at)}. Finish the merge, keeping what each side added, and try again.`,
  );
}

/** One word of a command that the user will paste into a shell. */
export function shellWord(word: string): string {
  if (/^[\w@+=:,./-]+$/.test(word)) return word;
  return process.platform === "win32"
    ? `"${word.replaceAll('"', '""')}"`
    : `'${word.replaceAll("'", "'\\''")}'`;
}

export const commandLine = (words: string[]): string => words.map(shellWord).join(" ");
