// Writes Go as gofmt would leave it, and reads the little of it that commands need.
import { literal } from "../../core/render.js";
import type { Field, Shape } from "../../core/tool-spec.js";

const initialisms = /^(id|url|uri|api|http|json|sql|sku|ip|html|uuid)$/;
const keywords =
  /^(break|case|chan|const|continue|default|defer|else|fallthrough|for|func|go|goto|if|import|interface|map|package|range|return|select|struct|switch|type|var)$/;

/** Go has no escape for a lone surrogate, so one becomes U+FFFD. */
export const goString = (text: string): string => literal(Buffer.from(text).toString());

/** `order_id` gives `OrderID`. */
export const exportedName = (name: string): string =>
  name
    .split(/[_-]+/)
    .map((word) =>
      initialisms.test(word) ? word.toUpperCase() : word.charAt(0).toUpperCase() + word.slice(1),
    )
    .join("");

/** `get_url` gives `getURL`. */
export const privateName = (name: string): string =>
  name.replace(/_(.*)/, (_, rest: string) => exportedName(rest));

export const methodName = (name: string): string =>
  keywords.test(name) ? `${name}Handler` : privateName(name);

function typeOf(shape: Shape): string {
  if (shape.type === "array") return `[]${typeOf(shape.items)}`;
  if (shape.type === "enum") {
    if (shape.values.every(Number.isSafeInteger)) return "int";
    return typeof shape.values[0] === "number" ? "float64" : "string";
  }
  const scalars: Record<string, string> = { integer: "int", number: "float64", boolean: "bool" };
  return scalars[shape.type] ?? "string";
}

function enumTag(shape: Shape): string {
  if (shape.type === "array") return enumTag(shape.items);
  if (shape.type !== "enum") return "";
  const isPlain = shape.values.every((value) => /^[\w.-]+$/.test(String(value)));
  return ` enum:${goString(isPlain ? shape.values.join() : JSON.stringify(shape.values))}`;
}

export interface GoField {
  name: string;
  type: string;
  tag: string;
}

/** An optional number or boolean is a pointer, since its zero is a value like any other. */
export function goFields(fields: Field[], { optionalTextIsPointer = false } = {}): GoField[] {
  const taken = new Set<string>();
  return fields.map(({ name: wireName, shape, optional }) => {
    let name = exportedName(wireName);
    for (let n = 2; taken.has(name); n++) name = `${exportedName(wireName)}${n}`;
    taken.add(name);
    const type = typeOf(shape);
    const isPointer =
      optional && shape.type !== "array" && (type !== "string" || optionalTextIsPointer);
    const tag = `json:"${wireName}${optional ? ",omitempty" : ""}"${enumTag(shape)}`;
    return {
      name,
      type: isPointer ? `*${type}` : type,
      tag: tag.includes("`") ? goString(tag) : `\`${tag}\``,
    };
  });
}

export function goStruct(fields: GoField[]): string {
  if (fields.length === 0) return "struct{}";
  const width = (part: "name" | "type") => Math.max(...fields.map((field) => field[part].length));
  const lines = fields.map(
    ({ name, type, tag }) =>
      `\t${name.padEnd(width("name"))} ${type.padEnd(width("type"))} ${tag}\n`,
  );
  return `struct {\n${lines.join("")}}`;
}

export function sampleOf(shape: Shape): unknown {
  if (shape.type === "array") return [sampleOf(shape.items)];
  if (shape.type === "enum") return shape.values[0];
  const samples: Record<string, unknown> = { integer: 1, number: 1.5, boolean: true };
  return samples[shape.type] ?? "example";
}

function goValue(value: unknown): string {
  if (Array.isArray(value)) return `[]any{${value.map(goValue).join(", ")}}`;
  return typeof value === "string" ? goString(value) : JSON.stringify(value);
}

export const goMap = (type: string, entries: [string, unknown][]): string =>
  `${type}{${entries.map(([key, value]) => `${goString(key)}: ${goValue(value)}`).join(", ")}}`;

const commentOrLiteral = /\/\/.*|\/\*[^]*?\*\/|"(?:[^"\\\n]|\\.)*"|`[^`]*`|'(?:[^'\\\n]|\\.)*'/g;

/** The code alone. Each string is replaced by its index in `strings`, in quotes. */
function scan(source: string): { code: string; strings: string[] } {
  const strings: string[] = [];
  const code = source.replace(commentOrLiteral, (token) =>
    token.startsWith("/") ? " " : `"${strings.push(token.slice(1, -1)) - 1}"`,
  );
  return { code, strings };
}

export interface Definition {
  name: string;
  uri?: string;
}

/** The tools, resources and prompts whose names a file gives as literals. */
export function definitionsIn(source: string): Definition[] {
  const { code, strings } = scan(source);
  return code
    .split(/\bkit\.(?:Tool|Resource|Prompt)\s*\{/)
    .slice(1)
    .flatMap((rest) => {
      const [name, uri] = ["Name", "URI"].map(
        (field) => strings[Number(new RegExp(`\\b${field}:\\s*"(\\d+)"`).exec(rest)?.[1])],
      );
      return name === undefined ? [] : { name, uri };
    });
}

/** The package-level names that a file declares. A method of Services is given as `.name`. */
export function declaredIn(source: string): string[] {
  const declaration = /^(?:func|type|var|const) (\w+)|^func \(\w* ?\*?Services\) (\w+)/gm;
  return [...scan(source).code.matchAll(declaration)]
    .map(([, name, method]) => name ?? `.${method}`)
    .filter((name) => name !== "init" && name !== "_");
}

/** The names that a file uses and does not define for itself, spelt as by `declaredIn`. */
export function usedIn(source: string): Set<string> {
  const { code } = scan(source);
  const locals = [...code.matchAll(/(\w+(?:, \w+)*) :=|\bvar (\w+)/g)].flatMap(([, list, one]) =>
    (list ?? one!).split(", "),
  );
  return new Set(code.match(/\.?\b[A-Za-z_]\w*/g)?.filter((name) => !locals.includes(name)));
}

export const importsIn = (source: string): string[] =>
  [...source.matchAll(/^(?:import|\t)\s*(?:[\w.]+ )?"([^"\n]+)"/gm)].map(([, path]) => path!);
