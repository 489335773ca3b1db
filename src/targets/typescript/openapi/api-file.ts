// Reads a file of src/apis/, which an import wrote and its author may have changed since.
import type { Node, ObjectExpression, ObjectProperty } from "@babel/types";
import { messageOf, UsageError } from "../../../core/errors.js";
import { literalText, nameOf, nodesOf, parseModule, withoutCast } from "../syntax.js";

export interface ApiSource {
  /** The setting and the default of the first `baseUrl`, where they can be read without running it. */
  baseUrl: { setting?: string; url?: string };
  /** Whether the code declares, imports or exports this name, or has a member of that name. */
  has(name: string): boolean;
  /** Whether the options of some `defineApi` have this member. */
  hasOption(name: string): boolean;
  /**
   * The text with these lines in the shared `credentials` and in each `defineApi`, unformatted.
   * Undefined if the file no longer has that shape.
   */
  extended(credentials: string[], options: string[]): string | undefined;
}

const keyOf = (node: Node): string | undefined =>
  node.type === "ObjectProperty" || node.type === "ObjectMethod" ? nameOf(node.key) : undefined;

function declaredName(node: Node): string | undefined {
  if (node.type === "VariableDeclarator") return nameOf(node.id);
  if (node.type === "ExportSpecifier") return nameOf(node.exported);
  return node.type === "ImportSpecifier" ? node.local.name : keyOf(node);
}

const memberOf = (object: Node | null | undefined, key: string): ObjectProperty | undefined =>
  object?.type === "ObjectExpression"
    ? object.properties
        .filter((each) => each.type === "ObjectProperty")
        .findLast((each) => keyOf(each) === key)
    : undefined;

function parse(path: string, text: string): Node[] {
  try {
    return nodesOf(parseModule(path, text).program).sort((a, b) => a.start! - b.start!);
  } catch (error) {
    throw new UsageError(`${path} does not parse: ${messageOf(error)}. Fix it and import again.`);
  }
}

export function readApiSource(path: string, text: string): ApiSource {
  const nodes = parse(path, text);
  const names = new Set(nodes.map(declaredName));
  const variables = new Map<string | undefined, Node | null | undefined>();
  let define = "defineApi";
  for (const node of nodes) {
    if (node.type === "VariableDeclarator") variables.set(nameOf(node.id), withoutCast(node.init));
    if (node.type === "ImportSpecifier" && nameOf(node.imported) === "defineApi") {
      define = node.local.name;
    }
  }
  const resolve = (node?: Node) => {
    const bare = withoutCast(node);
    return bare?.type === "Identifier" ? variables.get(bare.name) : bare;
  };
  const apis = nodes.flatMap((node) =>
    node.type === "CallExpression" && nameOf(node.callee) === define
      ? [resolve(node.arguments[0])]
      : [],
  );
  // The options may be put together from parts, so the member need not be in a call.
  const firstUrl = [...apis, ...nodes].map((node) => memberOf(node, "baseUrl")).find(Boolean);
  const urlField = (key: string) =>
    literalText(resolve(memberOf(resolve(firstUrl?.value), key)?.value));
  const hasSpread = (api: ObjectExpression): boolean =>
    api.properties.some(({ type }) => type === "SpreadElement");

  function extended(credentials: string[], options: string[]): string | undefined {
    const shared = variables.get("credentials");
    if (shared?.type !== "ObjectExpression" || apis.length === 0) return undefined;
    const insertions = new Map([
      [shared.start! + 1, credentials.map((line) => `\n${line}`).join("")],
    ]);
    for (const api of apis) {
      const use = memberOf(api, "credentials");
      // A spread could hold the same members, and one side would silently win.
      if (!use || resolve(use.value) !== shared || hasSpread(api as ObjectExpression)) {
        return undefined;
      }
      insertions.set(use.end!, `,\n${options.join("\n").replace(/,$/, "")}`);
    }
    return [...insertions]
      .sort(([a], [b]) => b - a)
      .reduce((result, [at, added]) => result.slice(0, at) + added + result.slice(at), text);
  }

  return {
    baseUrl: { setting: urlField("setting"), url: urlField("default") },
    has: (name) => names.has(name),
    hasOption: (name) => apis.some((api) => memberOf(api, name)),
    extended,
  };
}
