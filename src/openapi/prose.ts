import { text } from "./json.js";

/** The given texts as one, cut to a size in bytes, which is how clients count. */
export function prose(parts: unknown[], maxBytes: number, separator = " "): string {
  const texts = parts.flatMap((part) => text(part)?.replace(/\r\n?/g, "\n").trim() ?? []);
  const whole = [...new Set(texts)].join(separator);
  if (Buffer.byteLength(whole) <= maxBytes) return whole;
  const { read } = new TextEncoder().encodeInto(whole, new Uint8Array(maxBytes - 3));
  return `${whole.slice(0, read).trimEnd()}…`;
}

/** A document's text as one line that cannot drive a terminal. */
export const printableLine = (line: string): string => line.replace(/\p{Cc}+/gu, " ");
