import { isUntouched } from "../../project/fingerprints.js";
import type { Project } from "../../project/project.js";
import type { StarterSet } from "../../core/tool-list.js";
import { listTemplates, readTemplate } from "../../system/own-package.js";
import type { SmokeCall } from "../target.js";
import { listExports } from "./exports.js";
import { fileStem } from "./identifiers.js";
import { addItem, exportLine } from "./items.js";
import { definitionsIn, withoutLayout } from "./syntax.js";

const smokeCalls: Record<StarterSet, SmokeCall> = {
  shop: { name: "search_orders", arguments: {} },
  hello: { name: "hello", arguments: { name: "world" } },
};

export function addStarterSet(project: Project, name: StarterSet): void {
  const folder = `typescript/starters/${name}`;
  const files = new Map(
    listTemplates(folder).map((path) => [path, readTemplate(`${folder}/${path}`)]),
  );
  const exports = new Map<string, string>();
  for (const [path, text] of files) {
    if (!path.startsWith("src/")) continue;
    const variables = definitionsIn(text)
      .filter(({ type }) => type !== "Handle")
      .map(({ variable }) => variable);
    if (variables[0]) exports.set(path, exportLine(path, variables));
  }
  addItem(project, { name, files, exports });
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
      isUntouched(project, path, withoutLayout)
    );
  })?.[1];
  // The Inspector calls only what is listed, and tool search lists none of the starters' tools.
  const isUnlisted = call && project.answers.features?.includes("tool-search");
  return isUnlisted ? { name: "call_read_tool", arguments: { ...call } } : call;
}
