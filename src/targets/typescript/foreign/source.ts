import { parse } from "@babel/parser";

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

export const sdkPackages = { 1: "@modelcontextprotocol/sdk", 2: "@modelcontextprotocol/server" };
export type SdkMajor = keyof typeof sdkPackages;

export function sdkMajorOf(specifier: string): SdkMajor | undefined {
  return ([1, 2] as const).find((major) => `${specifier}/`.startsWith(`${sdkPackages[major]}/`));
}
