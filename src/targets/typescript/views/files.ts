// Where a project's views are.
import { UsageError } from "../../../core/errors.js";
import { snakeCase } from "../../../core/names.js";
import type { Project } from "../../../project/project.js";
import { listFiles } from "../../../system/files.js";
import { fileStem } from "../identifiers.js";

/** The folder and the name of the view that a file defines, if it is a view.ts. */
export function viewDefinedBy(path: string): { folder: string; name: string } | undefined {
  const [, folder, stem] = /^(src\/views\/([^/]+))\/view\.ts$/.exec(path) ?? [];
  return folder ? { folder, name: snakeCase(stem!) } : undefined;
}

export const viewsOf = ({ root }: Project): { folder: string; name: string }[] =>
  listFiles(root, "src/views").flatMap((path) => viewDefinedBy(path) ?? []);

export const viewTestPath = (name: string): string => `test/${fileStem(name)}-view.test.ts`;

/**
 * The source files and the test of the view `orders`, which `orders_view` names too. Its images and
 * fonts are the author's own, and stay. `others` are the files of any other item of that name.
 */
export function filesOfView(project: Project, name: string, others: string[]): string[] {
  const views = viewsOf(project);
  const named = views.find((each) => each.name === name);
  if (named && others[0]) {
    throw new UsageError(
      `${name} is both ${others[0]} and a view. Remove the view first, as ${name}_view.`,
    );
  }
  const view = named ?? views.find((each) => `${each.name}_view` === name);
  if (!view || others[0]) return others;
  const sources = listFiles(project.root, view.folder).filter((path) =>
    /\.([cm]?[jt]sx?|html|css|json)$/.test(path),
  );
  return [...sources, viewTestPath(view.name)];
}
