const MAX_MESSAGE_CHARS = 2000;

/** The flags of England, Scotland and Wales: the one ordinary use of tag characters. */
const FLAG =
  /\u{1f3f4}\u{e0067}\u{e0062}(?:\u{e0065}\u{e006e}\u{e0067}|\u{e0073}\u{e0063}\u{e0074}|\u{e0077}\u{e006c}\u{e0073})\u{e007f}/u;
/** Control characters that drive a terminal. Tabs, line ends and field separators do not. */
// oxlint-disable-next-line no-control-regex
const CONTROL = /[\0-\x08\x0e-\x1b\x7f-\x84\x86-\x9f]/u;
/** Direction overrides show text in another order than it is read, and tags mirror ASCII unseen. */
const DISGUISE = /[\u202d\u202e\u{e0000}-\u{e007f}]/u;
/** Many scripts need joiners and marks, but none needs a long run of them. That carries data. */
const INVISIBLE_RUN = /\p{Variation_Selector}{2,}|\p{Default_Ignorable_Code_Point}{6,}/u;

const UNSAFE = new RegExp(
  `(${FLAG.source})|${CONTROL.source}|${DISGUISE.source}|${INVISIBLE_RUN.source}`,
  "gu",
);

/**
 * Spells out, as `\u001b`, what could drive a terminal or hide an instruction. Nothing is deleted,
 * and ordinary text of any script stays as it is. JSON text keeps its value.
 */
export function safeText(text: string): string {
  return spellOut(text, "\\");
}

/** Spells the same in the strings of a JSON text, so that the escapes outlast its parsing. */
export function safeJson(json: string): string {
  return spellOut(json, "\\\\");
}

function spellOut(text: string, backslash: string): string {
  if (/^[\t\n -~]*$/.test(text)) return text;
  const spell = (unit: string): string =>
    `${backslash}u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return text.replace(UNSAFE, (found, flag?: string) => flag ?? found.replace(/[^]/g, spell));
}

export function clip(text: string): string {
  return text.length > MAX_MESSAGE_CHARS ? `${text.slice(0, MAX_MESSAGE_CHARS)}… (cut)` : text;
}

/** For an error, a question or a progress message. */
export function shortText(text: string): string {
  return safeText(clip(text));
}

/** Stacks and causes only: an error's other fields often hold a request, with its credentials. */
export function stackOf(error: unknown, depth: number = 0): string {
  if (!(error instanceof Error)) {
    const isObject = typeof error === "object" && error !== null;
    const { message = "an object that is no Error" } = Object(error) as { message?: unknown };
    return clip(String(isObject ? message : error));
  }
  const stack = (error.stack ?? error.message).slice(0, 8000);
  return error.cause && depth < 3
    ? `${stack}\nCaused by ${stackOf(error.cause, depth + 1)}`
    : stack;
}
