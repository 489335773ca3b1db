// Parses a project's own source.
import { createRequire } from "node:module";
import type { File, Node, ObjectExpression } from "@babel/types";
import { plainText } from "../../core/text.js";

/** A syntax tree takes some fifty times the memory of its text. */
const maxSourceChars = 5_000_000;

/** Throws Babel's SyntaxError, which names the line, or a RangeError for a text past our limits. */
export function parseModule(path: string, text: string): File {
  if (text.length > maxSourceChars) throw new RangeError("It has over 5 million characters.");
  // Loaded at first use: creation with a starter set parses nothing.
  const { parse }: typeof import("@babel/parser") = createRequire(import.meta.url)("@babel/parser");
  return parse(text, {
    sourceType: "module",
    attachComment: false,
    createImportExpressions: true,
    // Whether the code is right is for the project's compiler to say.
    errorRecovery: true,
    plugins: ["typescript", "decorators-legacy", ...(path.endsWith("x") ? ["jsx" as const] : [])],
  });
}

/** A file that its author is in the middle of must not stop work on the others. */
function tryParse(path: string, text: string): File | undefined {
  try {
    return parseModule(path, text);
  } catch {
    return undefined;
  }
}

/** Every node of a tree, parents first. */
export function nodesOf(root: Node): Node[] {
  const nodes = [root];
  for (const node of nodes) {
    for (const value of Object.values(node)) {
      if (value?.type) nodes.push(value);
      else if (Array.isArray(value)) for (const child of value) if (child?.type) nodes.push(child);
    }
  }
  return nodes;
}

export const withoutCast = (node?: Node | null): Node | null | undefined =>
  node?.type === "TSAsExpression" || node?.type === "TSSatisfiesExpression"
    ? withoutCast(node.expression)
    : node;

export function literalText(node?: Node | null): string | undefined {
  if (node?.type === "StringLiteral") return node.value;
  const isPlain = node?.type === "TemplateLiteral" && node.expressions.length === 0;
  return isPlain ? node.quasis[0]!.value.cooked : undefined;
}

export const nameOf = (node: Node): string | undefined =>
  node.type === "Identifier" ? node.name : literalText(node);

export interface Definition {
  variable: string;
  /** "Tool", "Handle", "Resource" or "Prompt". */
  type: string;
  name: string;
  uri?: string;
}

/** What a file defines at its top level, under a name that can be read without running it. */
export const definitionsIn = (text: string): Definition[] =>
  definitionNodesIn(text).map(({ options: _options, ...definition }) => definition);

/** The same, each with the object that it was defined with. */
export function definitionNodesIn(text: string): (Definition & { options: ObjectExpression })[] {
  const values = new Map<string, Node | null | undefined>();
  const importedAs = new Map<string, string | undefined>();
  for (const statement of tryParse("item.ts", text)?.program.body ?? []) {
    const node = statement.type === "ExportNamedDeclaration" ? statement.declaration : statement;
    if (node?.type === "ExportDefaultDeclaration") {
      values.set("default", withoutCast(node.declaration));
    } else if (node?.type === "VariableDeclaration") {
      for (const { id, init } of node.declarations) {
        if (id.type === "Identifier") values.set(id.name, withoutCast(init));
      }
    } else if (node?.type === "ImportDeclaration") {
      for (const each of node.specifiers) {
        if (each.type === "ImportSpecifier") importedAs.set(each.local.name, nameOf(each.imported));
      }
    }
  }

  const resolve = (node?: Node) => {
    const bare = withoutCast(node);
    return bare?.type === "Identifier" ? values.get(bare.name) : bare;
  };
  return [...values].flatMap(([variable, call]) => {
    if (call?.type !== "CallExpression") return [];
    const { callee } = call;
    const local = nameOf(callee.type === "MemberExpression" ? callee.property : callee) ?? "";
    const type = /^define(Tool|Handle|Resource|Prompt)$/.exec(importedAs.get(local) ?? local)?.[1];
    const options = resolve(call.arguments[0]);
    if (!type || options?.type !== "ObjectExpression") return [];
    const fields = options.properties.filter((each) => each.type === "ObjectProperty");
    const field = (key: string) =>
      literalText(resolve(fields.findLast((each) => nameOf(each.key) === key)?.value));
    const name = field("name");
    return name === undefined ? [] : { variable, type, name, uri: field("uri"), options };
  });
}

/** The modules that a file imports, exports from or requires; undefined if it does not parse. */
export function importsIn(path: string, text: string): string[] | undefined {
  const file = tryParse(path, text);
  if (!file) return undefined;
  return nodesOf(file.program).flatMap((node) => {
    if (node.type === "TSImportType") return literalText(node.argument) ?? [];
    if (node.type === "CallExpression" && nameOf(node.callee) === "require") {
      return literalText(node.arguments[0]) ?? [];
    }
    return ("source" in node && literalText(node.source)) || [];
  });
}

/** Whether a file's code, as opposed to its comments, has this name. */
export function hasName(path: string, text: string, name: string): boolean {
  const file = tryParse(path, text);
  return file !== undefined && nodesOf(file.program).some((node) => nameOf(node) === name);
}

const layoutKeys = new Set(["start", "end", "loc", "range", "extra"]);

/** A file's code and comments, in a form that no formatter changes; undefined if it does not parse. */
export function withoutLayout(path: string, text: string): string | undefined {
  const file = tryParse(path, plainText(text));
  if (!file) return undefined;
  const comments = file.comments?.map(({ value }) => value.replace(/\s+/g, " "));
  // Plain loops, since a large import comes here with millions of nodes.
  const fields: unknown[] = [];
  for (const node of nodesOf(file.program)) {
    for (const key of Object.keys(node)) {
      const value: any = node[key as keyof Node];
      // Empty fields are left out, since a later version of the parser may add some.
      if (!value || value.length === 0 || layoutKeys.has(key)) continue;
      fields.push(key, Array.isArray(value) ? value.length : (value.type ?? value));
    }
  }
  return JSON.stringify([fields, comments]);
}
