// Reads what a user typed as the type that a JSON Schema asks for: `zip=01234` stays a string.
import { asList, asObject, isObject, type JsonObject, tryParse } from "../core/json.js";
import { UsageError } from "../core/errors.js";

export type Pair = [name: string, text: string];

export function pairOf(word: string): Pair {
  const at = word.indexOf("=");
  if (at > 0) return [word.slice(0, at), word.slice(at + 1)];
  throw new UsageError(`"${word}" is not NAME=VALUE. A server's command goes after --.`);
}

function jsonType(value: unknown): string {
  if (value === null) return "null";
  return Array.isArray(value) ? "array" : typeof value;
}

function referenced(root: unknown, reference: unknown): unknown {
  if (typeof reference !== "string" || !reference.startsWith("#")) return undefined;
  const steps = reference.split("/").slice(1);
  return steps.reduce(
    (schema, step) => asObject(schema)[step.replaceAll("~1", "/").replaceAll("~0", "~")],
    root,
  );
}

/** These schemas, and all that they refer to or are made of. */
function branchesOf(schemas: unknown[], root: unknown): JsonObject[] {
  const found = new Set(schemas.filter(isObject));
  for (const { anyOf, oneOf, allOf, $ref } of found) {
    const parts = [...[anyOf, oneOf, allOf].flatMap(asList), referenced(root, $ref)];
    for (const part of parts.filter(isObject)) found.add(part);
  }
  return [...found];
}

/** The types that a value may have. None means any. */
export function typesOf(schemas: unknown[], root: unknown): string[] {
  const types = branchesOf(schemas, root).flatMap((branch) => {
    if (branch.type) return [branch.type].flat().map(String);
    return ("const" in branch ? [branch.const] : asList(branch.enum)).map(jsonType);
  });
  return [...new Set(types)];
}

/** The schemas of each field of an object, of which a union has several. */
export function propertiesOf(schema: unknown): Map<string, unknown[]> {
  const properties = new Map<string, unknown[]>();
  for (const branch of branchesOf([schema], schema)) {
    for (const [name, property] of Object.entries(asObject(branch.properties))) {
      properties.set(name, [...(properties.get(name) ?? []), property]);
    }
  }
  return properties;
}

function readOne([name, text]: Pair, types: string[]): unknown {
  const allows = (type: string): boolean => types.length === 0 || types.includes(type);
  const value = tryParse(/^(true|false)$/i.test(text) ? text.toLowerCase() : text);
  const type = jsonType(value);
  if (type !== "string" && type !== "number" && value !== undefined && allows(type)) return value;

  const number = /^[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?$/i.test(text) ? Number(text) : NaN;
  const losesDigits = /^[+-]?\d+$/.test(text) && !Number.isSafeInteger(number);
  const fits = allows("number")
    ? Number.isFinite(number)
    : allows("integer") && Number.isInteger(number);
  // Where a string will do too, 007 and 1.10 keep their zeros.
  if (fits && !losesDigits && (!allows("string") || String(number) === text)) return number;
  if (allows("string")) return text;
  if (fits) throw new UsageError(`${name} cannot be ${text}: it would lose digits as a number.`);
  const hint = allows("object") ? ", written as JSON" : "";
  throw new UsageError(`${name} cannot be "${text}". Its type is ${types.join(" or ")}${hint}.`);
}

function readField(name: string, texts: string[], schemas: unknown[], root: unknown): unknown {
  const types = typesOf(schemas, root);
  const [first = ""] = texts;
  if (!types.includes("array")) {
    if (texts.length > 1) throw new UsageError(`${name} is given twice, and is not a list.`);
    return readOne([name, first], types);
  }
  const isWhole =
    types.includes(jsonType(tryParse(first))) ||
    types.some((type) => type !== "array" && type !== "null");
  if (texts.length === 1 && isWhole) return readOne([name, first], types);
  const items = branchesOf(schemas, root).map((branch) => branch.items);
  return texts.map((text) => readOne([name, text], typesOf(items, root)));
}

/** The object that these pairs stand for. A name that is repeated fills a list. */
export function readValues(pairs: Pair[], schema: unknown): JsonObject {
  const properties = propertiesOf(schema);
  const { additionalProperties } = asObject(schema);
  const isOpen = additionalProperties ?? properties.size === 0;
  const names = new Set(pairs.map(([name]) => name));
  const entries = [...names].map((name) => {
    if (!properties.has(name) && !isOpen) {
      const known = [...properties.keys()].join(", ") || "none";
      throw new UsageError(`There is no argument "${name}". It takes: ${known}.`);
    }
    const texts = pairs.filter(([each]) => each === name).map(([, text]) => text);
    return [name, readField(name, texts, properties.get(name) ?? [additionalProperties], schema)];
  });
  return Object.fromEntries(entries);
}
