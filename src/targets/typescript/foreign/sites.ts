import type { CallExpression, Node } from "@babel/types";
import { type Export, isMcpHandler, isServerClass, resolver } from "./bindings.js";
import { bare, lastName, type Source, textOf, walk } from "./source.js";

export interface Span {
  start: number;
  end: number;
}

/** How a call of one of the tool file's functions fits into the project's code. */
export type Edit =
  /** `register(server)` follows this statement. */
  | { how: "after"; span: Span; server: string }
  /** `register(server)` comes first in this block. */
  | { how: "inside"; span: Span; server: string }
  /** This body of an arrow function becomes a block that starts with `register(server)`. */
  | { how: "before-value"; span: Span; server: string }
  /** This function is called with `register(server)`. */
  | { how: "through"; span: Span }
  /** The call goes around this expression, and returns a stand-in for it. */
  | { how: "around"; span: Span };

/** A place where a server is made, or where it gets its tools. It holds no syntax tree. */
export interface Site {
  /**
   * A server of that class is constructed; mcp-handler hands one over; a `tools/list` or
   * `tools/call` handler is set; or the method that adds tools is replaced.
   */
  kind: "McpServer" | "FastMCP" | "Server" | "mcp-handler" | "list" | "call" | "patch";
  /** The library, where the place shows it. */
  module?: string;
  path: string;
  line: number;
  /** Absent if no insertion is known to be safe. */
  edit?: Edit;
  /** The import that a new one follows. Without one, it goes before the statement at `top`. */
  lastImport?: Span;
  top: number;
}

const spanOf = (node: Node): Span => ({ start: node.start!, end: node.end! });

const handlerKinds = new Map<string | undefined, Site["kind"]>([
  ["ListToolsRequestSchema", "list"],
  ["tools/list", "list"],
  ["CallToolRequestSchema", "call"],
  ["tools/call", "call"],
]);

export function findSites(source: Source, aliases: Map<string, Export>): Site[] {
  const resolve = resolver(source);

  function classOf(callee: Node): Export | undefined {
    const imported = resolve(callee);
    if (imported && isServerClass(imported)) return imported;
    // `Server` of node:http is not the project's re-export of the SDK's.
    if (imported && !/^([.#~]|@\/|src\/)/.test(imported.module)) return undefined;
    return aliases.get(imported && imported.name !== "*" ? imported.name : textOf(source, callee));
  }

  function recognise(
    node: Node,
    above: Node[],
  ): Pick<Site, "kind" | "module" | "edit"> | undefined {
    if (node.type === "NewExpression") {
      const found = classOf(node.callee);
      if (!found) return undefined;
      const edit = afterNaming(source, above) ?? { how: "around", span: spanOf(node) };
      return { kind: found.name as Site["kind"], module: found.module, edit };
    }
    if (node.type === "AssignmentExpression") {
      const target = bare(node.left);
      if (target.type !== "MemberExpression") return undefined;
      if (!/^(addTool|registerTool)$/.test(lastName(target) ?? "")) return undefined;
      if (lastName(bare(target.object)) === "prototype") return undefined;
      const [program, statement, deeper] = above;
      const server = textOf(source, bare(target.object));
      const isTopLevel = program && statement?.type === "ExpressionStatement" && !deeper;
      return {
        kind: "patch",
        edit: isTopLevel ? { how: "after", span: spanOf(statement), server } : undefined,
      };
    }
    if (node.type !== "CallExpression" && node.type !== "OptionalCallExpression") return undefined;
    const [first, handler] = node.arguments;
    if (first && handler && lastName(node.callee) === "setRequestHandler") {
      const method = bare(first);
      const kind = handlerKinds.get(resolve(method)?.name ?? lastName(method));
      const isPlain = node.arguments.length === 2 && handler.type !== "SpreadElement";
      return kind && { kind, edit: isPlain ? { how: "around", span: spanOf(handler) } : undefined };
    }
    const called = resolve(node.callee);
    if (called?.name !== "createMcpHandler" || !isMcpHandler(called.module)) return undefined;
    return { kind: "mcp-handler", module: called.module, edit: inInitializer(first) };
  }

  const sites: Site[] = [];
  walk(source.program, (node, above) => {
    const found = recognise(node, above);
    if (!found) return;
    // Compiled to CommonJS, an import below the call would not have run yet.
    const lastImport = source.imports.findLast(({ end }) => end! < node.start!);
    sites.push({
      ...found,
      path: source.path,
      line: node.loc!.start.line,
      lastImport: lastImport && spanOf(lastImport),
      top: source.program.body[0]!.start!,
    });
  });
  return sites;
}

/** Recognises `const server = new …`, exported or not, and `this.server = new …`. */
function afterNaming(source: Source, ancestors: Node[]): Edit | undefined {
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
  const server = target.type === "Identifier" ? target.name : textOf(source, target);
  return { how: "after", span: spanOf(statement!), server };
}

/** mcp-handler makes the server itself, and passes it to the function that it is given. */
function inInitializer(given: CallExpression["arguments"][number] | undefined): Edit | undefined {
  if (given?.type === "Identifier" || given?.type === "MemberExpression") {
    return { how: "through", span: spanOf(given) };
  }
  const setup = given && bare(given);
  if (setup?.type !== "ArrowFunctionExpression" && setup?.type !== "FunctionExpression") return;
  const { params, body } = setup;
  if (params[0]?.type !== "Identifier") return;
  const server = params[0].name;
  if (body.type === "BlockStatement") return { how: "inside", span: spanOf(body), server };
  const start = (body.extra?.parenStart as number | undefined) ?? body.start!;
  return { how: "before-value", span: { start, end: setup.end! }, server };
}

export const placesOf = (sites: Pick<Site, "path" | "line">[]): string =>
  sites.map(({ path, line }) => `${path}:${line}`).join(", ");
