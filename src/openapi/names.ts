import { createHash } from "node:crypto";
import { snakeCase } from "../core/names.js";
import type { Operation } from "./operations.js";

const MAX_KEY_LENGTH = 64;

function digest(text: string): string {
  return createHash("sha256").update(text).digest("hex").slice(0, 6);
}

/** `constructor` and its like are out as well: every object seems to have them already. */
export function isPortableKey(key: string): boolean {
  return /^[\w-]{1,64}$/.test(key) && !(key in Object.prototype);
}

function plainName({ id, method, path }: Operation): string {
  const fromId = snakeCase(id ?? "");
  if (/^[a-z]/.test(fromId)) return fromId;
  return snakeCase(`${method} ${fromId || path.replaceAll("{", " by ")}`);
}

const FILLERS = /^(a|an|the|of|for)$/;
const ABBREVIATIONS = new Map([
  ["application", "app"],
  ["applications", "apps"],
  ["authenticated", "auth"],
  ["configuration", "config"],
  ["configurations", "configs"],
  ["environment", "env"],
  ["organization", "org"],
  ["organizations", "orgs"],
  ["repository", "repo"],
  ["repositories", "repos"],
]);

/**
 * Forms of a long name that fit, best first. Words go from its middle, since its start has the
 * subject and the verb, and its end is where similar names differ.
 */
function shortForms(plain: string, maxLength: number): string[] {
  if (plain.length <= maxLength) return [];
  const whole = plain.split("_").filter((word, index) => index === 0 || !FILLERS.test(word));
  const words = whole.map((word) => ABBREVIATIONS.get(word) ?? word);
  const forms = [whole.join("_"), words.join("_")];
  for (let start = 2; start < words.length && start <= maxLength / 2; start++) {
    const head = words.slice(0, start).join("_");
    let tail = "";
    for (let end = words.length - 1; end > start; end--) {
      if (head.length + tail.length + words[end]!.length >= maxLength) break;
      tail = `_${words[end]}${tail}`;
    }
    if (tail) forms.push(head + tail);
  }
  return [...new Set(forms)].filter((form) => form.length <= maxLength);
}

function withDigest(plain: string, maxLength: number, salt: string): string {
  const stem = shortForms(plain, maxLength - 7)[0] ?? plain.slice(0, maxLength - 7);
  return `${stem.replace(/_$/, "")}_${digest(salt)}`;
}

/**
 * A name for each operation. One that is too long takes a short form that no other could have. If
 * there is none, or the name is shared, it gets a digest of its method and path. So no name depends
 * on the document's order or on which operations are chosen.
 */
export function toolNames(
  operations: Operation[],
  maxLength: number,
  isTaken: (name: string) => boolean,
): Map<Operation, { name: string; plain: string }> {
  const all = operations.map((operation) => {
    const plain = plainName(operation);
    const forms = plain.length > maxLength ? shortForms(plain, maxLength) : [plain];
    return { operation, plain, forms };
  });
  const plains = new Set(all.map(({ plain }) => plain));
  const uses = new Map<string, number>();
  for (const { plain, forms } of all) {
    // A name that fits keeps it, whatever the short forms of others are.
    for (const form of forms.filter((each) => each === plain || !plains.has(each))) {
      uses.set(form, (uses.get(form) ?? 0) + 1);
    }
  }

  const given = new Set<string>();
  const isFree = (name: string): boolean => !isTaken(name) && !given.has(name);
  const names = new Map<Operation, { name: string; plain: string }>();
  for (const { operation, plain, forms } of all) {
    let name = forms.find(
      (form) => uses.get(form) === 1 && (form === plain || !plains.has(form)) && isFree(form),
    );
    for (let salt = operation.key; name === undefined; salt += "+") {
      const hashed = withDigest(plain, maxLength, salt);
      if (isFree(hashed) && !uses.has(hashed)) name = hashed;
    }
    given.add(name);
    names.set(operation, { name, plain });
  }
  return names;
}

const SIGNS: Record<string, string> = {
  "<=": "lte",
  ">=": "gte",
  "!=": "not",
  "<": "lt",
  ">": "gt",
};

/** A portable name for each of a tool's values, in order. Names that are portable already stay. */
export function argumentNames(wanted: { name: string; in: string }[]): string[] {
  const taken = new Set(["idempotency_key", "response_fields"]);
  const claim = (name: string): string | undefined =>
    isPortableKey(name) && !taken.has(name) && taken.add(name) ? name : undefined;

  const kept = wanted.map(({ name }) => claim(name));
  return wanted.map(({ name, in: place }, index) => {
    const clean = name
      .replace(/[<>!]=|[<>]/g, (sign) => ` ${SIGNS[sign]} `)
      .replace(/[^\w-]+/g, " ")
      .trim()
      .replaceAll(" ", "_");
    let alias = kept[index] ?? claim(clean) ?? (clean ? claim(`${place}_${clean}`) : undefined);
    for (let salt = `${place} ${name}`; alias === undefined; salt += "+") {
      alias = claim(`${clean.slice(0, MAX_KEY_LENGTH - 7) || place}_${digest(salt)}`);
    }
    return alias;
  });
}

/**
 * `MY_SERVER__GITHUB`. A document chooses its title and its keys' names, and with those alone it
 * could choose another program's setting, such as GITHUB_TOKEN. No name in a document can make
 * the double underscore.
 */
export const settingPrefix = (serverName: string, apiName: string): string =>
  `${snakeCase(serverName)}__${apiName}`.toUpperCase();

/** `Swagger Petstore API v2` gives `petstore`, and `GitHub's official spec` gives `github`. */
export function apiNameFrom(title: string): string {
  const filler = /^(the|an?|apis?|mcp|rest|web|http|swagger|openapi|official|v?\d.*)$/;
  // In a title, a capital inside a word is a brand's spelling, unless it starts "API".
  const subject = title
    .replace(/(?<=[a-z])(?<!Open)API/g, " API")
    .toLowerCase()
    .replace(/['’]s\b/g, "")
    .replace(/(?<=\w) +(\(|\+|(spec|specification|documentation|reference)\b).*/s, "");
  const words = snakeCase(subject)
    .split("_")
    .filter((word) => !filler.test(word));
  const name = words.slice(0, 3).join("_").slice(0, 30).replace(/_$/, "") || "upstream";
  return name === "postgres" ? "postgres_api" : name;
}
