// APIs repeat credentials in errors and in links to the next page. The model must not see them
// there, and yet the password `postgres` must not cost a response its word "postgres".
import { type Credential, secretOf, setting } from "./credentials.js";
import { JSON_TOKEN } from "./json.js";

const HIDDEN = "[hidden]";

/** With `everyWord`, a secret that is an ordinary word is hidden wherever it stands alone. */
export type Hide = (text: string, options?: { everyWord?: boolean }) => string;

/** A secret of this length is in no text by chance, not even as part of a longer word. */
const UNMISTAKABLE_LENGTH = 16;

const LABELS = "pass(?:word|wd)?|pwd|secret|token|api[_ -]?key|credentials?|authorization|bearer";
/** How far before a word its label is looked for. */
const LABEL_CHARS = 100;

const ENTITIES: Record<string, string> = {
  "&": "amp",
  "<": "lt",
  ">": "gt",
  '"': "quot",
  "'": "apos",
};

export function hider(credentials: Credential[]): Hide {
  return (text, { everyWord = false } = {}) => {
    const label = labelPattern(credentials);
    // Longest first, since one secret may be part of another.
    const secrets = credentials.flatMap(secretsIn).sort((a, b) => b.length - a.length);
    return [...new Set(secrets)].reduce(
      (rest, secret) => hideOne(rest, secret, isOrdinary(secret) && !everyWord ? label : undefined),
      text,
    );
  };
}

/** A plain word or number, which a response may well hold for another reason. */
function isOrdinary(secret: string): boolean {
  if (secret.length >= UNMISTAKABLE_LENGTH) return false;
  return secret.length < 6 || /^(\p{L}+|\d+)$/u.test(secret);
}

function secretsIn(credential: Credential): string[] {
  const sent = secretOf(credential)?.value.replace(/^(Basic|Bearer|Bot|Token) /i, "");
  if (!sent) return [];
  if (credential.type !== "basic") return [sent];
  const [username, password] = [setting(credential.username), setting(credential.password)];
  // Some APIs take a key as the username, with no password or a dummy such as "X".
  const isKey = password === "" || (isOrdinary(password) && /^(?=.*\d)[\w-]{16,}$/.test(username));
  return [sent, password, isKey ? username : ""].filter(Boolean);
}

/** Matches the end of a text that announces a credential, such as `"password": "` or `admin:`. */
function labelPattern(credentials: Credential[]): RegExp {
  const names = credentials.flatMap((each) => ("name" in each ? spelled(each.name) : []));
  const users = credentials.flatMap((each) =>
    each.type === "basic" ? `${spelled(setting(each.username) || "user")}(?::|%3A)` : [],
  );
  const named = `(?:${[LABELS, ...names].join("|")})(?: is| was)?(?:[ \\t"'\\\\:=>]|%3D|%20)+`;
  const inUrl = String.raw`//[^\s/:@"]+:`;
  return new RegExp(`(?:${[named, inUrl, ...users].join("|")})$`, "i");
}

/** With a `label`, the secret is hidden only where that comes just before it. */
function hideOne(text: string, secret: string, label?: RegExp): string {
  const pattern = new RegExp(spelled(secret), "g");
  if (text.search(pattern) < 0) return text;

  function hideIn(part: string, partStart: number): string {
    return part.replace(pattern, (found: string, offset: number) => {
      const start = partStart + offset;
      const isShort = secret.length < UNMISTAKABLE_LENGTH;
      if (isShort && !standsAlone(text, start, start + found.length)) return found;
      const before = text.slice(Math.max(0, start - LABEL_CHARS), start);
      return !label || label.test(before) ? HIDDEN : found;
    });
  }

  if (!isJson(text)) return hideIn(text, 0);
  // Value by value, so that the text is still JSON afterwards.
  return text.replace(JSON_TOKEN, (token: string, start: number) => {
    if (!token.startsWith('"')) {
      return hideIn(token, start) === HIDDEN ? `"${HIDDEN}"` : token;
    }
    const hidden = `"${hideIn(token.slice(1, -1), start + 1)}"`;
    // A match may have cut an escape such as \n in two.
    return hidden === token || isJson(hidden) ? hidden : `"${HIDDEN}"`;
  });
}

/** An escape such as %20 or \n ends in a letter or digit, and still parts two words. */
const BEFORE_A_WORD = /(^|[^\p{L}\d]|%[\da-f]{2}|\\[nrt]|\\u[\da-f]{4})$/iu;

function standsAlone(text: string, start: number, end: number): boolean {
  const before = text.slice(Math.max(0, start - "\\u0000".length), start);
  return BEFORE_A_WORD.test(before) && !/[\p{L}\d]/u.test(text.charAt(end));
}

/** A pattern for the text as it is, and as a URL, a form, JSON or HTML would escape it. */
function spelled(text: string): string {
  return text.replace(/[^A-Za-z\d]/gu, (character) => {
    const units = character.split("").map((unit) => unit.charCodeAt(0));
    const code = character.codePointAt(0)!;
    const plain = units.map((unit) => `\\u${unit.toString(16).padStart(4, "0")}`).join("");
    const spellings = [
      [...Buffer.from(character)].map((byte) => `%(?:25)?${hex(byte, 2)}`).join(""),
      units.map((unit) => `\\\\{1,2}u${hex(unit, 4)}`).join(""),
      `&(?:#0*${code}|#x0*${hex(code, 1)});`,
      ...(character in ENTITIES ? [`&${ENTITIES[character]};`] : []),
      ...(character === " " ? ["\\+"] : []),
      // Last, so that a secret that ends in % or & is hidden with all of its escape.
      `\\\\{0,3}${plain}`,
    ];
    return `(?:${spellings.join("|")})`;
  });
}

/** A pattern for a hexadecimal number, in either letter case. */
const hex = (value: number, width: number): string =>
  value
    .toString(16)
    .padStart(width, "0")
    .replace(/[a-f]/g, (letter) => `[${letter}${letter.toUpperCase()}]`);

function isJson(text: string): boolean {
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}
