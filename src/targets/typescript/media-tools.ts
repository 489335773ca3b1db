// A tool of 0.1.0 could return media beside its output. Now that takes `media: true`, or the build fails.
import type { Node, ObjectExpression } from "@babel/types";
import { type Project, readPristine } from "../../project/project.js";
import { listExports } from "./exports.js";
import { propertyOf, withProperty } from "./properties.js";
import { definitionNodesIn, literalText, nameOf, nodesOf, withoutCast } from "./syntax.js";

const payloadKeys = new Map([
  ["image", "data"],
  ["audio", "data"],
  ["resource", "resource"],
]);

const calls = (node: Node, ...names: string[]): boolean =>
  node.type === "CallExpression" && names.includes(nameOf(node.callee) ?? "");

function isMediaBlock(node: Node): boolean {
  if (node.type !== "ObjectExpression") return calls(node, "image", "audio");
  const key = payloadKeys.get(literalText(withoutCast(propertyOf(node, "type")?.value)) ?? "");
  return key !== undefined && propertyOf(node, key) !== undefined;
}

/** Sees only media that the definition itself makes. The compiler names any other such tool. */
function lacksMediaFlag(options: ObjectExpression): boolean {
  const longRunning = propertyOf(options, "longRunning")?.value;
  const hasOutput =
    propertyOf(options, "output") || (longRunning?.type === "BooleanLiteral" && longRunning.value);
  if (!hasOutput || propertyOf(options, "media")) return false;
  const nodes = nodesOf(options);
  return nodes.some((node) => calls(node, "reply")) && nodes.some(isMediaBlock);
}

/** Adds the flag to the tools of a 0.1.0 project that need it, and gives a note for each. */
export function flagMediaTools(project: Project): string[] {
  if (readPristine(project).has("src/runtime/api/server.ts")) return [];
  return [...listExports(project, "src/tools").keys()].flatMap((path) => {
    const text = project.files.read(path) ?? "";
    if (!text.includes("reply")) return [];
    const found = definitionNodesIn(text).filter(
      ({ type, options }) => type === "Tool" && lacksMediaFlag(options),
    );
    // From the end of the file backwards, so that the earlier positions stay right.
    const definitions = [...new Set(found.map(({ options }) => options))];
    const flagged = definitions
      .sort((a, b) => b.start! - a.start!)
      .reduce((sofar, options) => withProperty(sofar, options, "media: true"), text);
    if (flagged !== text) project.files.write(path, flagged);
    return found.map(
      ({ name }) =>
        `Added \`media: true\` to ${name} in ${path}, since it returns media beside its output.`,
    );
  });
}
