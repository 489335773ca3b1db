import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { root } from "./paths.js";

export const VIEWS = join(root, "src/views");

const definitionOf = (folder) => join(VIEWS, folder, "view.ts");

/** A folder is a view if it has a view.ts. */
export function viewFolders() {
  const names = existsSync(VIEWS) ? readdirSync(VIEWS) : [];
  return names.filter((folder) => existsSync(definitionOf(folder))).sort();
}

/** The source that replaces src/runtime/views/built-views.ts. `pageOf` names a page's module. */
export function listOfViews(pageOf) {
  const folders = viewFolders();
  const imports = folders.map(
    (folder, index) => `import view${index} from ${JSON.stringify(definitionOf(folder))};`,
  );
  const entries = folders.map((folder, index) => {
    const load = `() => import(${JSON.stringify(pageOf(folder))})`;
    return `{ folder: ${JSON.stringify(folder)}, definition: view${index}, load: ${load} }`;
  });
  return `${imports.join("\n")}\nexport const builtViews = [${entries.join(", ")}];`;
}
