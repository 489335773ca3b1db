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

/**
 * A name for each operation. Those that are too long, or shared, all get a digest of their method
 * and path, so that no name depends on the document's order or on which operations are chosen.
 */
export function toolNames(
  operations: Operation[],
  maxLength: number,
  isTaken: (name: string) => boolean,
): Map<Operation, { name: string; plain: string }> {
  const plains = new Map(operations.map((operation) => [operation, plainName(operation)]));
  const uses = new Map<string, number>();
  for (const plain of plains.values()) uses.set(plain, (uses.get(plain) ?? 0) + 1);

  const given = new Set<string>();
  const names = new Map<Operation, { name: string; plain: string }>();
  for (const [operation, plain] of plains) {
    let name = plain;
    const clashes = () =>
      name.length > maxLength ||
      isTaken(name) ||
      given.has(name) ||
      (uses.get(name) ?? 0) > (name === plain ? 1 : 0);
    for (let salt = operation.key; clashes(); salt += "+") {
      name = `${plain.slice(0, maxLength - 7).replace(/_$/, "")}_${digest(salt)}`;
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
  const taken = new Set(["idempotency_key"]);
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

/** `Swagger Petstore API v2` gives `petstore`. */
export function apiNameFrom(title: string): string {
  const filler = /^(the|an?|apis?|mcp|rest|web|http|swagger|openapi|v?\d.*)$/;
  const words = snakeCase(title)
    .split("_")
    .filter((word) => !filler.test(word));
  const name = words.slice(0, 3).join("_").slice(0, 30).replace(/_$/, "") || "upstream";
  return name === "postgres" ? "postgres_api" : name;
}
