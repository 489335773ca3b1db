// How the keys of `ctx.store` are spelled in the store, and in the cursors that lead to them.
import { MidwayError } from "../api/errors.js";

const PREFIX = "data:";
const MAX_KEY = 200;

/** Any text as printable ASCII, keeping its order and its prefixes. */
export function encodeKey(key: string): string {
  if (key.length > MAX_KEY) throw new RangeError(`A store key has at most ${MAX_KEY} characters.`);
  const escape = (unit: string): string =>
    (unit < "!" ? " " : "~") + unit.charCodeAt(0).toString(16).padStart(4, "0");
  return PREFIX + key.replace(/[^!-}]/g, escape);
}

export function decodeKey(stored: string): string {
  const unescape = (_: string, hex: string): string => String.fromCharCode(parseInt(hex, 16));
  return stored.slice(PREFIX.length).replace(/[ ~](.{4})/g, unescape);
}

export function cursorAfter(stored: string): string {
  return Buffer.from(stored).toString("base64url");
}

/** Cursors come back from the model, so a wrong one is its error to correct. */
export function keyOfCursor(cursor: string): string {
  const key = Buffer.from(cursor, "base64url").toString("latin1");
  if (key.startsWith(PREFIX) && /^[ -~]{1,1024}$/.test(key)) return key;
  throw new MidwayError(
    "That cursor is not valid. Pass one from an earlier page, or leave it out.",
  );
}
