import type { StarterSet } from "../../core/tool-list.js";
import { isUntouched } from "../../project/fingerprints.js";
import type { Project } from "../../project/project.js";
import { listTemplates, readTemplate } from "../../system/own-package.js";
import { smokeCalls } from "../starters.js";
import type { SmokeCall } from "../target.js";
import { addFiles, sourcePath } from "./item-files.js";
import { inModule, modulePath } from "./module.js";

export function addStarterSet(project: Project, name: StarterSet): void {
  const folder = `go/starters/${name}`;
  const paths = listTemplates(folder);
  const textOf = (path: string) => inModule(readTemplate(`${folder}/${path}`), modulePath(project));
  addFiles(project, new Map(paths.map((path) => [path, textOf(path)])));
  project.sets[name] = paths;
}

/** A call that is known to be harmless: a starter's read tool that the user has not changed. */
export const smokeCall = (project: Project): SmokeCall | undefined =>
  Object.entries(smokeCalls).find(([set, { name }]) => {
    const path = sourcePath(name);
    return project.sets[set]?.includes(path) && isUntouched(project, path);
  })?.[1];
