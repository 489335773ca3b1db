import { hasFeature } from "../../core/answers.js";
import { isUntouched } from "../../project/fingerprints.js";
import type { Project } from "../../project/project.js";
import type { StarterSet } from "../../core/tool-list.js";
import { CALL_READ_TOOL, TOOL_SEARCH } from "../../core/tool-search.js";
import { listTemplates, readTemplate } from "../../system/own-package.js";
import { smokeCalls } from "../starters.js";
import type { SmokeCall } from "../target.js";
import { itemFolders, listExports } from "./exports.js";
import { fileStem } from "./identifiers.js";
import { addItem, exportLine, namedAfter } from "./items.js";
import { withoutLayout } from "./syntax.js";

function templatesOf(set: string): Map<string, string> {
  const folder = `typescript/starters/${set}`;
  return new Map(listTemplates(folder).map((path) => [path, readTemplate(`${folder}/${path}`)]));
}

function starterFiles(set: string, withViews: boolean): Map<string, string> {
  const files = templatesOf(set);
  if (set !== "shop" || !withViews) return files;
  const path = "src/tools/search-orders.ts";
  files.set(path, files.get(path)!.replace(/^ {2}name: .*\n/m, '$&  view: "orders",\n'));
  return new Map([...files, ...templatesOf("shop-views")]);
}

export function starterText({ sets }: Project, path: string): string | undefined {
  const set = Object.keys(smokeCalls).find((name) => sets[name]?.includes(path));
  return set && starterFiles(set, sets[set]!.includes("src/views/orders/view.ts")).get(path);
}

export function addStarterSet(project: Project, name: StarterSet): void {
  const files = starterFiles(name, hasFeature(project.answers, "views"));
  const exports = new Map(
    [...files.keys()]
      .filter((path) => itemFolders.some((folder) => path.startsWith(`${folder}/`)))
      .map((path) => [path, exportLine(path, [namedAfter(path).variable])]),
  );
  addItem(project, { name, files, exports, isStarter: true });
  project.sets[name] = [...files.keys()];
}

/** A call that is known to be harmless: a starter's read tool that the user has not changed. */
export function smokeCall(project: Project): SmokeCall | undefined {
  const exported = listExports(project, "src/tools");
  const call = Object.entries(smokeCalls).find(([set, { name }]) => {
    const path = `src/tools/${fileStem(name)}.ts`;
    return (
      project.sets[set]?.includes(path) &&
      exported.has(path) &&
      isUntouched(project, path, { withoutLayout, starterText })
    );
  })?.[1];
  // The Inspector calls only what is listed, and tool search lists none of the starters' tools.
  const isUnlisted = call && hasFeature(project.answers, TOOL_SEARCH);
  return isUnlisted ? { name: CALL_READ_TOOL, arguments: { ...call } } : call;
}
