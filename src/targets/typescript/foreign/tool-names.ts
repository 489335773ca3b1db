import type { Node } from "@babel/types";
import { snakeCase } from "../../../core/names.js";
import { literalText } from "../syntax.js";
import { detached, readEach } from "./files.js";
import { bare, lastName, type Source, walk } from "./source.js";

/** What one file says about the names of the project's tools. */
export interface ToolNames {
  path: string;
  names: string[];
  /** For names that come from elsewhere: `PING` of `registerTool(Names.PING, …)`. */
  references: string[];
  /** Whether a name is only known when the server runs, as in a loop. */
  computed: boolean;
}

/** Files without any of these words are not parsed for names. */
export const mayNameTools = (text: string): boolean =>
  /(\btool|Tool|ToolTask)\s*[(<]|\binputSchema\b/.test(text) ||
  (/tool/i.test(text) && /\bname\s*[:=]/.test(text) && /\bdescription\b/.test(text));

const registers = /^(tool|(register|add|define|create)\w*Tool(Task)?)$/;
const definitionKey = /^(inputSchema|input_schema|parameters|schema|execute|handler)$/;

export function findToolNames(source: Source): ToolNames {
  const constants = new Map<string, string[]>();
  const uses: Node[] = [];
  const parameters = new Set<string | undefined>();
  walk(source.program, (node, above) => {
    if (/Function|Method/.test(node.type) && "params" in node) {
      for (const parameter of node.params) parameters.add(lastName(parameter));
    }
    if (node.type === "VariableDeclarator" && node.id.type === "Identifier" && node.init) {
      const value = stringOf(node.init);
      if (value) constants.set(node.id.name, [...(constants.get(node.id.name) ?? []), value]);
    } else if (node.type === "CallExpression" && registers.test(lastName(node.callee) ?? "")) {
      // A helper takes the server first, as in `registerAppTool(server, "name", …)`.
      const [first, second] = node.arguments;
      const name =
        first && /server$/i.test(lastName(first) ?? "") && !stringOf(first) ? second : first;
      if (name && second && bare(name).type !== "ObjectExpression") uses.push(name);
    } else if (node.type === "ObjectExpression" || node.type === "ClassBody") {
      const members = node.type === "ClassBody" ? node.body : node.properties;
      const keys = members.map((member) => ("key" in member && lastName(member.key)) || "");
      const name = members[keys.indexOf("name")];
      const parent = above.at(-1);
      const callee = (parent?.type === "CallExpression" && lastName(parent.callee)) || "";
      if (/Prompt|Resource/.test(callee) || !keys.some((key) => definitionKey.test(key))) return;
      if (name && "value" in name && name.value) uses.push(name.value);
    }
  });

  const found: ToolNames = { path: source.path, names: [], references: [], computed: false };
  for (const use of uses.map(bare)) {
    const literal = stringOf(use);
    const known = literal ? [literal] : use.type === "Identifier" && constants.get(use.name);
    // A parameter may hide the constant of the same name.
    if (use.type === "Identifier" && parameters.has(use.name)) found.computed = true;
    if (known) found.names.push(...known);
    else {
      found.computed = true;
      const imported = source.imports
        .flatMap(({ specifiers }) => specifiers)
        .find(({ local }) => local.name === lastName(use));
      const reference = lastName(imported?.type === "ImportSpecifier" ? imported.imported : use);
      if (reference) found.references.push(reference);
    }
  }
  return found;
}

const stringOf = (expression: Node): string | undefined => literalText(bare(expression));

/** `KEY = "value"`, `KEY: string = "value"` and `key: "value"`. */
const namedString = /(?<![\w$])([\w$]+)["']?\s*(?::\s*\w+\s*=|[:=])\s*["'`]([\w.-]{1,128})["'`]/g;

/** Adds the names that `references` stand for, with the file that spells each. */
export function followReferences(root: string, paths: string[], files: ToolNames[]): ToolNames[] {
  const wanted = new Set(files.flatMap(({ references }) => references));
  if (wanted.size === 0) return [];
  const found: ToolNames[] = [];
  for (const [path, text] of readEach(root, paths)) {
    const names = new Set<string>();
    for (const [, key, value] of text.matchAll(namedString))
      if (wanted.has(key!)) names.add(value!);
    if (names.size > 0)
      found.push({ path, names: detached([...names]), references: [], computed: false });
  }
  return found;
}

/** The tool that has this portable name in any spelling: `send-mail` counts for `send_mail`. */
export function findTwin(
  root: string,
  files: ToolNames[],
  name: string,
): { path: string; name: string } | undefined {
  for (const { path, names } of files) {
    const twin = names.find((other) => snakeCase(other) === name);
    if (twin) return { path, name: twin };
  }
  // A loop may take its names from a list, or from the keys of a table of tools, in its own file.
  const spelling = name.replaceAll("_", "[-_.]?");
  const listed = new RegExp(
    `[[,]\\s*["'\`](${spelling})["'\`]\\s*[,\\]]|[{,]\\s*["']?(${spelling})["']?\\s*:\\s*(?:\\{\\s*(?:description|title)\\b|async\\b|\\()`,
    "i",
  );
  const computing = files.filter(({ computed }) => computed).map(({ path }) => path);
  for (const [path, text] of readEach(root, computing)) {
    const match = listed.exec(text);
    if (match) return { path, name: (match[1] ?? match[2])! };
  }
  return undefined;
}

/** A file that spells this name, in a project that may pass it to a helper or a loop. */
export function findPossibleTwin(
  root: string,
  paths: string[],
  files: ToolNames[],
  name: string,
): string | undefined {
  if (!files.some(({ computed }) => computed)) return undefined;
  const spelling = name.replaceAll("_", "[-_.]?");
  const spelled = new RegExp(
    `["'\`]${spelling}["'\`]|[{,]\\s*${spelling}\\s*:\\s*\\{\\s*(?:description|title|inputSchema|handler)\\b`,
    "i",
  );
  for (const [path, text] of readEach(root, paths)) if (spelled.test(text)) return path;
  return undefined;
}
