// How requests and tools are split into words that can be compared.
import { stemmer } from "stemmer";

const FILLER = new Set(
  `a an the of to for in on at by with from and or as is are be been was it its this that these those
   do does did has have can will i you your please up about all any some someone which what who how`.split(
    /\s+/,
  ),
);

const ABBREVIATIONS = new Map(
  Object.entries({
    app: "application",
    config: "configuration",
    db: "database",
    dir: "directory",
    doc: "document",
    env: "environment",
    info: "information",
    msg: "message",
    org: "organization",
    organisation: "organization",
    pr: "pull request",
    repo: "repository",
  }),
);

/** `listPets`, `list_pets` and "List pets" give the same words. */
export function wordsOf(text: string): string[] {
  const spaced = text.replace(/(\p{Ll})(\p{Lu})(?=\p{Ll})/gu, "$1 $2");
  const plain = spaced
    .normalize("NFKD")
    .replace(/[\u0300-\u036f]/g, "")
    .toLowerCase();
  // Chinese and Japanese have no spaces, so each of their characters counts as a word.
  const words =
    plain.match(
      /[\p{sc=Han}\p{sc=Hira}\p{sc=Kana}]|[^\P{L}\p{sc=Han}\p{sc=Hira}\p{sc=Kana}]+|\d+/gu,
    ) ?? [];
  return words.flatMap((word) => ABBREVIATIONS.get(word.replace(/s$/, ""))?.split(" ") ?? word);
}

/** What a word is indexed as: "closed" and "closing" both give "close". Filler gives nothing. */
export function termOf(word: string): string | undefined {
  return FILLER.has(word) || /^[a-z]$/.test(word) ? undefined : stemmer(word);
}

/** The words that APIs use, each with the everyday words that people say in its place. */
const EVERYDAY: Record<string, string> = {
  create: "add new make open start publish post send write set register",
  update: "edit change modify rename close reopen set move archive",
  delete: "remove erase drop destroy",
  remove: "delete",
  add: "create",
  get: "read show fetch view check see what who",
  retrieve: "get read show fetch view",
  list: "show browse see which who history",
  search: "find lookup",
  authenticated: "my me mine i",
};

/** The words that an API may use for this one. */
export function synonymsOf(word: string): string[] {
  return Object.keys(EVERYDAY).filter((usual) => EVERYDAY[usual]!.split(" ").includes(word));
}
