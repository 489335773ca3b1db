import { UsageError } from "../../../core/errors.js";
import { snakeCase } from "../../../core/names.js";
import { render } from "../../../core/render.js";
import { fingerprint } from "../../../project/fingerprints.js";
import type { Project } from "../../../project/project.js";
import { readTemplate } from "../../../system/own-package.js";
import type { AddedItem, ViewRequest } from "../../target.js";
import { formatSource } from "../format.js";
import { fileStem } from "../identifiers.js";
import { withoutLayout } from "../syntax.js";
import { viewsOf, viewTestPath } from "./files.js";
import { link, toolFiles } from "./links.js";

const MAX_NAMES_SHOWN = 20;

function findTool(project: Project, typed: string): { tool: string; path: string } {
  const tools = toolFiles(project);
  const tool = tools.has(typed) ? typed : snakeCase(typed);
  const path = tools.get(tool);
  if (path) return { tool, path };
  const names = [...tools.keys()].slice(0, MAX_NAMES_SHOWN).join(", ") || "none";
  const more = tools.size > MAX_NAMES_SHOWN ? " and more" : "";
  throw new UsageError(`There is no tool "${typed}" here. This project has: ${names}${more}.`);
}

/** Writes a view and its test, and links it to its tool. */
export async function addView(project: Project, request: ViewRequest): Promise<AddedItem> {
  const { name } = request;
  const { tool, path: toolPath } = findTool(project, request.tool);
  const taken = viewsOf(project).find((view) => view.name === name);
  if (taken) {
    throw new UsageError(
      `The view ${name} already exists, in ${taken.folder}. Choose another name.`,
    );
  }
  link(project, toolPath, tool, name);

  const folder = `src/views/${fileStem(name)}`;
  const title = name[0]!.toUpperCase() + name.slice(1).replaceAll("_", " ");
  const data = { name, tool, title, description: `Shows the result of ${tool}.` };
  for (const file of ["view.ts", "index.html", "style.css", "main.ts", "test.ts"]) {
    const path = file === "test.ts" ? viewTestPath(name) : `${folder}/${file}`;
    const filled = render(readTemplate(`typescript/view/${file}.hbs`), data);
    const text = file.endsWith(".ts") ? await formatSource(path, filled) : filled;
    project.files.create(path, text);
    project.fingerprints[path] = fingerprint(withoutLayout(path, text) ?? text);
  }
  return { name, file: `${folder}/main.ts` };
}
