import {
  getNodeValue,
  type Node,
  type ParseError,
  parseTree,
  printParseErrorCode,
  visit,
} from "jsonc-parser";
import { maxDepth, tooDeep } from "../core/json.js";
import { lineAt, lineEndOf } from "../core/text.js";
import { type ConfigDocument, type Entry, Uneditable } from "./document.js";

/**
 * Opens JSON with comments. The edit is spliced by hand because jsonc-parser's `modify` reformats
 * the neighbouring entry and moves its trailing comment onto ours.
 */
export function openJson(source: string, key: string, name: string): ConfigDocument {
  checkDepth(source);
  const eol = lineEndOf(source);
  let text = source;
  let root = parse(text);
  if (!root) {
    text = `${source.trim() ? source.trimEnd() + eol : ""}{}${eol}`;
    root = parse(text)!;
  }
  const top = expectObject(root, "its top level");
  const servers = child(top, key);
  const present = servers && child(expectObject(servers, `"${key}"`), name);
  if (present) expectObject(present, `the entry "${name}"`);

  const comments: { offset: number; text: string }[] = [];
  visit(text, {
    onComment: (offset, length) =>
      comments.push({ offset, text: text.slice(offset, offset + length) }),
  });
  const strictErrors: ParseError[] = [];
  parseTree(text, strictErrors);

  const unit = /^[ \t]+(?=")/m.exec(text)?.[0] ?? "  ";
  const print = (value: unknown, indent: string, inside: string[] = []) =>
    JSON.stringify(value, null, unit)
      // A list of strings goes on one line, or the project's formatter would fail its lint.
      .replaceAll(
        /\[\n((?:\s*".*\n)+)\s*\]/g,
        (_, items) => `[${items.trim().replaceAll(/\n\s*/g, " ")}]`,
      )
      .replace("{", () => ["{", ...inside].join(`\n${unit}`))
      .replaceAll(/\r?\n/g, eol + indent);

  function append(object: Node, property: string, value: unknown): string {
    const outer = indentAt(text, object.offset);
    const close = end(object) - 1;
    const last = object.children?.at(-1);
    const split = last ? end(last) : object.offset + 1;
    const tail = text.slice(split, close).trimEnd();
    const hasComma = strictErrors.some((error) => error.offset === close);
    return [
      text.slice(0, split),
      last && !hasComma ? "," : "",
      `${tail}${eol}${outer}${unit}${JSON.stringify(property)}: ${print(value, outer + unit)}`,
      `${hasComma ? "," : ""}${eol}${outer}`,
      text.slice(close),
    ].join("");
  }

  return {
    settings: getNodeValue(top),
    // The parser's objects have no prototype, which a deep comparison would count as a difference.
    entry: present && (structuredClone(getNodeValue(present)) as Entry),
    extensions: {
      comments: comments[0] && lineAt(text, comments[0].offset),
      "trailing commas": strictErrors[0] && lineAt(text, strictErrors[0].offset),
    },
    write(entry) {
      if (!servers) return append(top, key, { [name]: entry });
      if (!present) return append(servers, name, entry);
      const inside = comments
        .filter(({ offset }) => offset > present.offset && offset < end(present))
        .map((comment) => comment.text);
      const printed = print(entry, indentAt(text, present.offset), inside);
      return text.slice(0, present.offset) + printed + text.slice(end(present));
    },
  };
}

/** The parser recurses, so it is stopped on its way down. */
function checkDepth(text: string): void {
  let depth = 0;
  const enter = () => {
    if (++depth > maxDepth) throw new Uneditable(tooDeep);
  };
  const leave = () => void depth--;
  visit(text, { onObjectBegin: enter, onArrayBegin: enter, onObjectEnd: leave, onArrayEnd: leave });
}

function parse(text: string): Node | undefined {
  const errors: ParseError[] = [];
  const root = parseTree(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
  const [first] = errors;
  if (!first) return root;
  const cause = printParseErrorCode(first.error).replaceAll(/\B(?=[A-Z])/g, " ");
  throw new Uneditable(`line ${lineAt(text, first.offset)} is not JSON (${cause.toLowerCase()})`);
}

function expectObject(node: Node, what: string): Node {
  if (node.type !== "object") throw new Uneditable(`${what} is not an object`);
  return node;
}

/** Of two equal keys, clients read the last. */
const child = (object: Node, key: string): Node | undefined =>
  object.children?.findLast((property) => property.children?.[0]?.value === key)?.children?.[1];

const end = (node: Node): number => node.offset + node.length;

const indentAt = (text: string, offset: number): string =>
  /^[ \t]*/.exec(text.slice(text.lastIndexOf("\n", offset) + 1, offset))![0];
