import { posix } from "node:path";
import { UsageError } from "../../core/errors.js";
import { fingerprint } from "../../project/fingerprints.js";
import { type Project, requireRuntime } from "../../project/project.js";
import { literal, render } from "../../core/render.js";
import type { Effect, ToolSpec } from "../../core/tool-spec.js";
import { readTemplate } from "../../system/own-package.js";
import { addExport, type itemFolders } from "./exports.js";
import { formatComment, formatSource } from "./format.js";
import { fileStem, identifier } from "./identifiers.js";
import { ownersOf, testPath } from "./item-files.js";
import { definitionsIn, withoutLayout } from "./syntax.js";
import { sampleObject, zodObject } from "./zod.js";

/** Files that are added together: a tool and its test, say, or a starter set. */
export interface Item {
  name: string;
  /** Text by path. */
  files: Map<string, string>;
  /** A starter set's files are the same in every project, and named after the one thing that each exports. */
  isStarter?: boolean;
  /** For each file that defines something, the line that exports it from its folder's index.ts. */
  exports: Map<string, string>;
}

/** One line for each variable: git merges the index by line, and no formatter breaks these. */
export const exportLine = (path: string, variables: string[]): string =>
  variables
    .map((variable) => `export { ${variable} } from "./${posix.basename(path, ".ts")}.js";\n`)
    .join("");

/** Renders items/TEMPLATE.ts.hbs and its test. */
export async function renderItem(
  template: string,
  folder: (typeof itemFolders)[number],
  data: { name: string; [key: string]: unknown },
  {
    variables = [identifier(data.name)],
    tested = true,
  }: { variables?: string[]; tested?: boolean } = {},
): Promise<Item> {
  const { name } = data;
  const path = `${folder}/${fileStem(name)}.ts`;
  const fill = (file: string) =>
    render(readTemplate(`typescript/items/${file}.ts.hbs`), {
      variable: variables[0],
      path,
      ...data,
    });
  const files = new Map([[path, await formatSource(path, fill(template))]]);
  if (tested) {
    files.set(testPath(name), await formatSource(testPath(name), fill(`${template}.test`)));
  }
  return { name, files, exports: new Map([[path, exportLine(path, variables)]]) };
}

const advice: Record<Effect, string> = {
  read: "It runs on every call and must change nothing.",
  idempotent: "It runs on every call, so repeating it must be harmless.",
  rerunnable: "It may run again after a crash: use ctx.store, or pass ctx.idempotencyKey on.",
  write: "It runs at most once per key. Throw ToolError only if nothing has happened yet.",
};

export const takesKey = (effect: Effect): boolean => effect === "write" || effect === "rerunnable";

/** A tool and its test. Its body is a placeholder that throws `NotWritten`. */
export async function toolItem(spec: ToolSpec): Promise<Item> {
  const keyed = takesKey(spec.effect);
  const result = spec.output ? sampleObject(spec.output) : "Text for the model.";
  const sample = { ...sampleObject(spec.input), ...(keyed && { idempotency_key: "test-key-1" }) };
  const data = {
    name: spec.name,
    description: spec.description,
    effect: spec.effect,
    longRunning: Boolean(spec.longRunning),
    input: zodObject(spec.input),
    output: spec.output ? zodObject(spec.output) : null,
    advice: advice[spec.effect],
    example: await formatComment(`return ${literal(result)};`),
    keyed,
    sample: literal(sample),
    expected: literal(spec.longRunning ? { status: "completed", result } : result),
  };
  return renderItem("tool", "src/tools", data);
}

/** Whether a new tool of this name would collide with anything. */
export const hasItem = (project: Project, name: string): boolean =>
  ownersOf(project).names.has(name) ||
  ownersOf(project).variables.has(identifier(name)) ||
  [`src/tools/${fileStem(name)}.ts`, testPath(name)].some(
    (path) => project.files.read(path) !== undefined,
  );

export function namedAfter(path: string): { name: string; variable: string; type?: string } {
  const name = posix.basename(path, ".ts").replaceAll("-", "_");
  return { name, variable: identifier(name) };
}

export function addItem(project: Project, item: Item, { inOrder = false } = {}): void {
  requireRuntime(project, "0.2.0", `adding ${item.name}`);
  const { names, variables } = ownersOf(project);
  for (const path of item.exports.keys()) {
    const defined = item.isStarter ? [namedAfter(path)] : definitionsIn(item.files.get(path)!);
    for (const { name, variable, type } of defined) {
      // A handle type's variable is not exported from the index.
      const owner = names.get(name) ?? (type !== "Handle" && variables.get(variable));
      if (owner) {
        throw new UsageError(`${name} already exists, in ${owner}. Choose another name.`);
      }
      names.set(name, path);
      if (type !== "Handle") variables.set(variable, path);
    }
  }
  for (const [path, text] of item.files) {
    project.files.create(path, text);
    project.fingerprints[path] = fingerprint(
      (!item.isStarter && withoutLayout(path, text)) || text,
    );
  }
  for (const [path, line] of item.exports) addExport(project, path, line, inOrder);
}
