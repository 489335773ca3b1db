// The line `view: "orders"` in a tool's definition.
import type { ObjectProperty } from "@babel/types";
import { UsageError } from "../../../core/errors.js";
import { snakeCase } from "../../../core/names.js";
import { fingerprint, isUntouched } from "../../../project/fingerprints.js";
import type { Project } from "../../../project/project.js";
import { listExports } from "../exports.js";
import { propertyOf, withProperty } from "../properties.js";
import { starterText } from "../starters.js";
import { definitionNodesIn, withoutLayout } from "../syntax.js";

const toolsIn = (text: string) => definitionNodesIn(text).filter(({ type }) => type === "Tool");

/** Each tool's file, by the tool's name. */
export function toolFiles(project: Project): Map<string, string> {
  return new Map(
    [...listExports(project, "src/tools").keys()].flatMap((path) =>
      toolsIn(project.files.read(path) ?? "").map(({ name }) => [name, path] as const),
    ),
  );
}

/**
 * A starter's tool still counts as ours afterwards. Any other counts as edited, so that a new import
 * of its API does not write over the link.
 */
function rewrite(project: Project, path: string, text: string): void {
  const isStarter = Object.values(project.sets).some((paths) => paths.includes(path));
  if (isStarter && isUntouched(project, path, { withoutLayout, starterText })) {
    project.fingerprints[path] = fingerprint(withoutLayout(path, text) ?? text);
  }
  project.files.write(path, text);
}

export function link(project: Project, path: string, tool: string, view: string): void {
  const text = project.files.read(path)!;
  const { options } = toolsIn(text).find(({ name }) => name === tool)!;
  if (propertyOf(options, "view")) {
    throw new UsageError(
      `${tool} already has a view, and a tool can show only one. Remove that view, or its line in ${path}.`,
    );
  }
  rewrite(project, path, withProperty(text, options, `view: "${view}"`));
}

/** Takes these views out of every tool that names one. */
export function unlink(project: Project, views: string[]): void {
  for (const path of listExports(project, "src/tools").keys()) {
    const before = project.files.read(path) ?? "";
    if (!/\bview\b/.test(before)) continue;
    const links = toolsIn(before)
      .flatMap(({ options }) => propertyOf(options, "view") ?? [])
      .filter(
        ({ value }) => value.type === "StringLiteral" && views.includes(snakeCase(value.value)),
      )
      .sort((a, b) => b.start! - a.start!);
    const text = links.reduce(withoutProperty, before);
    if (text !== before) rewrite(project, path, text);
  }
}

function withoutProperty(text: string, { start, end }: ObjectProperty): string {
  const head = text.slice(0, start!);
  const tail = text.slice(end!).replace(/^\s*,[ \t]*/, "");
  const lineStart = head.lastIndexOf("\n") + 1;
  const hasOwnLine = !head.slice(lineStart).trim() && /^\r?\n/.test(tail);
  return hasOwnLine ? head.slice(0, lineStart) + tail.replace(/^\r?\n/, "") : head + tail;
}
