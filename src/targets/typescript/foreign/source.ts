import { parse } from "@babel/parser";
import type { Node } from "@babel/types";

export type Program = ReturnType<typeof parse>["program"];
export type Statement = Program["body"][number];
export type Import = Extract<Statement, { type: "ImportDeclaration" }>;

/** A source file of somebody else's project. */
export interface Source {
  /** Relative to the project's root, with forward slashes. */
  path: string;
  text: string;
  program: Program;
  imports: Import[];
}

/** Throws Babel's SyntaxError, which names the line. */
export function parseSource(path: string, text: string): Source {
  // A shebang counts only at the very start. Blanking it keeps every offset.
  const { program } = parse(text.replace(/^\uFEFF#!/, " //"), {
    sourceType: "module",
    attachComment: false,
    // Whether the code is right is for the project's compiler to say.
    errorRecovery: true,
    plugins: [
      "typescript",
      "decorators-legacy",
      "decoratorAutoAccessors",
      ...(path.endsWith("x") ? ["jsx" as const] : []),
    ],
  });
  const imports = program.body.filter((node) => node.type === "ImportDeclaration");
  return { path, text, program, imports };
}

export const textOf = ({ text }: Source, node: Node): string => text.slice(node.start!, node.end!);

/** `b` of `b`, `a.b` and `a["b"]`. */
export function lastName(node: Node): string | undefined {
  if (node.type === "Identifier") return node.name;
  if (node.type === "StringLiteral") return node.value;
  const isMember = node.type === "MemberExpression" || node.type === "OptionalMemberExpression";
  return isMember ? lastName(node.property) : undefined;
}

/** An expression without the `as`, `satisfies`, `!` and `await` around it. */
export function bare(node: Node): Node {
  if (node.type === "AwaitExpression") return bare(node.argument);
  const isTyped =
    node.type === "TSAsExpression" ||
    node.type === "TSSatisfiesExpression" ||
    node.type === "TSNonNullExpression";
  return isTyped ? bare(node.expression) : node;
}

export function walk(
  node: Node,
  visit: (node: Node, ancestors: Node[]) => void,
  ancestors: Node[] = [],
): void {
  visit(node, ancestors);
  ancestors.push(node);
  for (const value of Object.values(node)) {
    for (const child of Array.isArray(value) ? value : [value]) {
      if (typeof child?.type === "string") walk(child, visit, ancestors);
    }
  }
  ancestors.pop();
}

export const sdkPackages = { 1: "@modelcontextprotocol/sdk", 2: "@modelcontextprotocol/server" };
export type SdkMajor = keyof typeof sdkPackages;

export function sdkMajorOf(specifier: string): SdkMajor | undefined {
  return ([1, 2] as const).find((major) => `${specifier}/`.startsWith(`${sdkPackages[major]}/`));
}
