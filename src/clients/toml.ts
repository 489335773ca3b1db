import { isDeepStrictEqual } from "node:util";
import { parse, stringify, TomlError } from "smol-toml";
import { isObject, isTooDeep, tooDeep } from "../core/json.js";
import { lineEndOf } from "../core/text.js";
import { type ConfigDocument, type Entry, Uneditable } from "./document.js";

/** Opens TOML. The parser keeps neither positions nor comments, so the edit goes by statements. */
export function openToml(text: string, key: string, name: string): ConfigDocument {
  const before = read(text);
  const servers = before[key] ?? {};
  if (!isObject(servers)) throw new Uneditable(`"${key}" is not a table`);
  const present = Object.hasOwn(servers, name) ? servers[name] : undefined;
  if (present !== undefined && !isObject(present)) {
    throw new Uneditable(`the entry "${name}" is not a table`);
  }
  return {
    settings: before,
    entry: present,
    extensions: {},
    write(entry) {
      const after = replaceTable(text, key, name, entry);
      if (!means(after, { ...before, [key]: { ...servers, [name]: entry } })) {
        throw new Uneditable(`"${key}" is written with inline tables or dotted keys`);
      }
      return after;
    },
  };
}

function read(text: string): Entry {
  try {
    const settings = parse(text, { integersAsBigInt: "asNeeded" });
    if (isTooDeep(settings)) throw new Uneditable(tooDeep);
    return structuredClone(settings);
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    // The rest of the message quotes the file, which may hold other servers' secrets.
    const cause = error.message.split("\n")[0]!.replace("Invalid TOML document: ", "");
    throw new Uneditable(`line ${error.line} is not TOML (${cause})`);
  }
}

function means(text: string, expected: Entry): boolean {
  try {
    return isDeepStrictEqual(read(text), expected);
  } catch {
    return false;
  }
}

/** Puts the table where its first header stood, or last. Its old sub-tables go; comments stay. */
function replaceTable(text: string, key: string, name: string, entry: Entry): string {
  const eol = lineEndOf(text);
  const table = stringify({ [key]: { [name]: entry } }).trimEnd() + "\n";
  // Arrays lose their padding, or the project's formatter would fail its lint.
  const printed = table.replaceAll(/^(\w+ = \[) (.*) \]$/gm, "$1$2]").replaceAll("\n", eol);
  let output = "";
  let inside = false;
  let placed = false;
  let gap = "";
  for (const { source, comments } of statements(text)) {
    if (source.trimStart().startsWith("[")) {
      const servers = read(source)[key];
      inside = isObject(servers) && Object.hasOwn(servers, name);
      if (inside && !placed) output += printed;
      placed ||= inside;
    }
    if (inside && !source.trim()) {
      gap = source;
      continue;
    }
    if (!inside || source.trimStart().startsWith("#")) output += gap + source;
    else output += comments.map((comment) => comment + eol).join("");
    gap = "";
  }
  if (placed) return output;
  return text.trim() ? `${text}${text.endsWith("\n") ? "" : eol}${eol}${printed}` : printed;
}

const token =
  /"""(?:\\[^]|[^\\])*?"{3,5}|'''[^]*?'{3,5}|"(?:\\.|[^"\\])*"|'[^']*'|#[^\r\n]*|[[\]{}\n]|$/g;

/** Splits valid TOML at the line ends that lie outside strings, arrays and inline tables. */
function* statements(text: string): Generator<{ source: string; comments: string[] }> {
  let start = 0;
  let depth = 0;
  let comments: string[] = [];
  for (const { 0: match, index } of text.matchAll(token)) {
    if (match === "[" || match === "{") depth++;
    else if (match === "]" || match === "}") depth--;
    else if (match.startsWith("#")) comments.push(match);
    else if (depth === 0 && (match === "\n" || match === "")) {
      if (start < text.length) yield { source: text.slice(start, index + 1), comments };
      start = index + 1;
      comments = [];
    }
  }
}
