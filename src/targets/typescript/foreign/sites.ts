import type { Node } from "@babel/types";
import { sdkMajorOf, type Source } from "./source.js";

/** A place where one of the SDK's servers is constructed. */
export interface Site {
  source: Source;
  className: "McpServer" | "Server";
  /** The module that the class is imported from. */
  module: string;
  line: number;
  construction: Node;
  /** The statement that names the new server, if a call can follow it. */
  naming?: { statement: Node; name: string };
}

export function findSites(source: Source): Site[] {
  const classes = importedClasses(source);
  const sites: Site[] = [];
  walk(source.program, [], (node, ancestors) => {
    if (node.type !== "NewExpression") return;
    const found = classes.get(textOf(source, node.callee));
    if (!found) return;
    const naming = findNaming(source, ancestors);
    sites.push({ source, ...found, line: node.loc!.start.line, construction: node, naming });
  });
  return sites;
}

/** The SDK's server classes, by the way this file spells them. */
function importedClasses({ imports }: Source): Map<string, Pick<Site, "className" | "module">> {
  const classes = new Map<string, Pick<Site, "className" | "module">>();
  for (const { source, specifiers } of imports) {
    if (!sdkMajorOf(source.value)) continue;
    for (const specifier of specifiers) {
      for (const className of ["McpServer", "Server"] as const) {
        const found = { className, module: source.value };
        if (specifier.type !== "ImportSpecifier") {
          classes.set(`${specifier.local.name}.${className}`, found);
        } else if ("name" in specifier.imported && specifier.imported.name === className) {
          classes.set(specifier.local.name, found);
        }
      }
    }
  }
  return classes;
}

/** Recognises `const server = new …`, exported or not, and `this.server = new …`. */
function findNaming(source: Source, ancestors: Node[]): Site["naming"] {
  const [parent, ...above] = ancestors.toReversed();
  let target: Node;
  if (parent?.type === "VariableDeclarator" && parent.id.type === "Identifier") {
    if (above[0]?.type !== "VariableDeclaration" || above[0].declarations.length > 1) return;
    if (above[1]?.type === "ExportNamedDeclaration") above.shift();
    target = parent.id;
  } else if (parent?.type === "AssignmentExpression" && parent.operator === "=") {
    if (above[0]?.type !== "ExpressionStatement") return;
    target = parent.left;
  } else return;
  const [statement, block] = above;
  if (block?.type !== "Program" && block?.type !== "BlockStatement") return;
  const name = target.type === "Identifier" ? target.name : textOf(source, target);
  return { statement: statement!, name };
}

const textOf = ({ text }: Source, node: Node): string => text.slice(node.start!, node.end!);

function walk(node: Node, ancestors: Node[], visit: (node: Node, ancestors: Node[]) => void): void {
  visit(node, ancestors);
  ancestors.push(node);
  for (const child of Object.values(node).flat()) {
    if (typeof child?.type === "string") walk(child, ancestors, visit);
  }
  ancestors.pop();
}
