import { type Answers, hasFeature } from "../../../core/answers.js";
import { UsageError } from "../../../core/errors.js";
import type { Project } from "../../../project/project.js";
import { listFiles } from "../../../system/files.js";
import { removeFiles } from "../item-files.js";
import { viewDefinedBy, viewsOf } from "./files.js";
import { unlink } from "./links.js";

const TOOL_IN_USE = /(?<=\.(?:onResult|call|action)\(\s*["'`])[\w.-]+/g;

/** A view that shows or calls a tool which is gone would fail the type check. */
function refuseIfUsed(
  { root, files }: Project,
  view: { folder: string; name: string },
  gone: string[],
): void {
  const used = listFiles(root, view.folder)
    .filter((path) => /\.tsx?$/.test(path))
    .flatMap((path) => files.read(path)?.match(TOOL_IN_USE) ?? [])
    .find((tool) => gone.includes(tool));
  if (!used) return;
  throw new UsageError(
    `${used} cannot be removed while ${view.folder} uses it. Change that view, or remove it first, as ${view.name}_view.`,
  );
}

/** As `removeFiles`, and unlinks the views among these files from their tools. */
export function removeWithViews(project: Project, paths: string[]): string[] {
  const views = paths.flatMap((path) => viewDefinedBy(path)?.name ?? []);
  const names = removeFiles(project, paths);
  if (views.length > 0) unlink(project, views);
  for (const view of viewsOf(project)) refuseIfUsed(project, view, names);
  return [...views, ...names];
}

/** Without the feature, a project that still has a view would not build. */
export function refuseToStrandViews(project: Project, before: Answers): void {
  if (!hasFeature(before, "views") || hasFeature(project.answers, "views")) return;
  const commands = viewsOf(project).map(({ name }) => `mcp-gen remove ${name}_view`);
  if (commands.length === 0) return;
  throw new UsageError(`This project still has views. First run: ${commands.join(" && ")}`);
}
