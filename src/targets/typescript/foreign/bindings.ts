import type { Node } from "@babel/types";
import { bare, lastName, sdkMajorOf, type Source, walk } from "./source.js";

/** Something that a library exports. */
export interface Export {
  module: string;
  name: string;
}

export const isFastMcp = (module: string): boolean => /(^|[/-])fastmcp$/.test(module);
export const isMcpHandler = (module: string): boolean =>
  /^(mcp-handler|@vercel\/mcp-adapter)(\/next)?$/.test(module);

export const isServerClass = ({ module, name }: Export): boolean =>
  isFastMcp(module)
    ? name === "FastMCP"
    : Boolean(sdkMajorOf(module)) && (name === "McpServer" || name === "Server");

/** Says which export an expression of this file stands for, however it was imported. */
export function resolver(source: Source): (node: Node) => Export | undefined {
  // A whole module has the name "*".
  const locals = new Map<string, Export>();
  walk(source.program, (node) => {
    if (node.type === "ImportDeclaration") {
      for (const specifier of node.specifiers) {
        const name = specifier.type === "ImportSpecifier" ? lastName(specifier.imported)! : "*";
        locals.set(specifier.local.name, { module: node.source.value, name });
      }
    }
    if (node.type !== "VariableDeclarator" || !node.init) return;
    const module = loadedModule(bare(node.init));
    if (!module) return;
    if (node.id.type === "Identifier") locals.set(node.id.name, { module, name: "*" });
    for (const property of node.id.type === "ObjectPattern" ? node.id.properties : []) {
      if (property.type !== "ObjectProperty" || property.value.type !== "Identifier") continue;
      locals.set(property.value.name, { module, name: lastName(property.key) ?? "" });
    }
  });
  return (node) => {
    if (node.type === "Identifier") return locals.get(node.name);
    if (node.type !== "MemberExpression" || node.object.type !== "Identifier") return undefined;
    const whole = locals.get(node.object.name);
    return whole?.name === "*" ? { module: whole.module, name: lastName(node) ?? "" } : undefined;
  };
}

/** The module of `import("…")` or `require("…")`. */
function loadedModule(node: Node): string | undefined {
  if (node.type !== "CallExpression" || node.arguments[0]?.type !== "StringLiteral") return;
  const loads = node.callee.type === "Import" || lastName(node.callee) === "require";
  return loads ? node.arguments[0].value : undefined;
}

/** The project's own names for a library's server class: subclasses and re-exports. */
export function findAliases(source: Source): [name: string, original: Export][] {
  const resolve = resolver(source);
  const aliases: [string, Export][] = [];
  walk(source.program, (node) => {
    if (node.type === "ClassDeclaration" && node.id && node.superClass) {
      const original = resolve(node.superClass);
      if (original) aliases.push([node.id.name, original]);
    }
    if (node.type !== "ExportNamedDeclaration") return;
    for (const specifier of node.specifiers) {
      if (specifier.type !== "ExportSpecifier") continue;
      const { local, exported } = specifier;
      const original = node.source
        ? { module: node.source.value, name: local.name }
        : resolve(local);
      if (original) aliases.push([lastName(exported)!, original]);
    }
  });
  return aliases.filter(([, original]) => isServerClass(original));
}
