import { stripVTControlCharacters } from "node:util";

/** Shows what a terminal would obey or hide as an escape such as \u{1b}. */
export const printable = (text: string): string =>
  text.replace(
    /[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu,
    (character) => `\\u{${character.codePointAt(0)?.toString(16)}}`,
  );

export const clip = (text: string, length = 200): string =>
  text.length > length ? `${text.slice(0, length)}…` : text;

/** A value from a server, short and in quotes. */
export const quote = (value: unknown): string => clip(JSON.stringify(value) ?? "nothing");

export const count = (amount: number, noun: string): string =>
  `${amount.toLocaleString("en-US")} ${noun}${amount === 1 ? "" : "s"}`;

/** A log without its colours, cut in the middle: runtimes differ in which end has the cause. */
export function excerpt(log: string): string {
  const lines = log
    .split(/\r?\n/)
    // Stripping can take quadratic time, so each line is cut first.
    .map((line) => stripVTControlCharacters(line.slice(0, 2000)))
    .filter((line) => line.trim())
    .map((line) => printable(clip(line.replaceAll("\t", "  "), 500)));
  return (lines.length > 25 ? [...lines.slice(0, 12), "…", ...lines.slice(-12)] : lines).join("\n");
}
