import { UsageError } from "./errors.js";
import type { Field, Shape } from "./tool-spec.js";

const scalars = new Map<string, Shape>([
  ["string", { type: "string" }],
  ["int", { type: "integer" }],
  ["integer", { type: "integer" }],
  ["number", { type: "number" }],
  ["boolean", { type: "boolean" }],
  ["bool", { type: "boolean" }],
]);
const maxLength = 10_000;
const maxDepth = 4;
const example = "customer:string,limit?:int,tags:string[],status:open|closed";

/** Splits at a separator, except inside quotes. */
function split(text: string, separator: "," | "|"): string[] {
  const part = new RegExp(`(?:"[^"]*"|'[^']*'|[^${separator}])+`, "g");
  return (text.match(part) ?? []).map((piece) => piece.trim()).filter(Boolean);
}

function parseChoices(text: string): Shape | undefined {
  const options = split(text, "|");
  const quoted = /^(["']).+\1$/s;
  // `string|null` is a union of types in TypeScript; taking it for two words would mislead.
  const isWord = (option: string) =>
    /^[^"'()[\]{}<>:]+$/.test(option) && !scalars.has(option) && !/^(null|undefined)$/.test(option);
  const valid = options.every((option) => quoted.test(option) || (isWord(option) && options[1]));
  if (!valid || options.length === 0) return undefined;
  if (options.toSorted().join() === "false,true") return { type: "boolean" };
  const values = options.every((option) => String(Number(option)) === option && isFinite(+option))
    ? options.map(Number)
    : options.map((option) => (quoted.test(option) ? option.slice(1, -1) : option));
  return { type: "enum", values: [...new Set<string | number>(values)] };
}

function parseType(text: string, depth = 0): Shape | undefined {
  if (depth > maxDepth) return undefined;
  if (text.endsWith("[]")) {
    const items = parseType(text.slice(0, -2).trim(), depth + 1);
    return items && { type: "array", items };
  }
  return scalars.get(text.toLowerCase()) ?? parseChoices(text.replace(/^\((.*)\)$/s, "$1"));
}

/** Parses the value of `flag`, such as `customer:string,limit?:int`. A field with no type is text. */
export function parseFields(text: string, flag: string): Field[] {
  const refuse = (problem: string) => new UsageError(`${flag}: ${problem} Example: ${example}`);
  if (text.length > maxLength) throw refuse(`at most ${maxLength} characters are allowed.`);
  const fields = new Map<string, Field>();
  for (const entry of split(text, ",")) {
    const [, name, optional, type = "string"] =
      /^([A-Za-z][\w-]{0,63})\s*(\?)?\s*(?::(.*))?$/s.exec(entry) ?? [];
    if (!name) {
      throw refuse(`"${entry}" is not NAME:TYPE. A name is a letter and up to 63 of a-z 0-9 _ -.`);
    }
    if (fields.has(name)) throw refuse(`the field ${name} appears twice.`);
    // If a call omits a field named like toString, the tool would get the value of Object.prototype.
    if (name in Object.prototype) throw refuse(`every object has a ${name}. Choose another name.`);
    const shape = parseType(type.trim());
    if (!shape) {
      throw refuse(
        `the type "${type.trim()}" of ${name} is not string, int, number, boolean, choices such as a|b, or one of these with [].`,
      );
    }
    fields.set(name, { name, shape, optional: Boolean(optional) });
  }
  return [...fields.values()];
}
