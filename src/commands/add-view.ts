import { hasFeature } from "../core/answers.js";
import { UsageError } from "../core/errors.js";
import { type Project, requireSameVersion } from "../project/project.js";
import { targetOf } from "../targets/registry.js";
import type { Target, ViewRequest } from "../targets/target.js";
import { addFeature } from "./add-feature.js";
import type { Addition } from "./add-item.js";
import { type EditOptions, editProject } from "./editing.js";

const VIEWS = "views";

export interface ViewAddition extends Addition {
  /** What the author must settle in the files that the feature changes. */
  conflicts: string[];
}

/** The project's target, if the project can be given a view. */
export function targetWithViews(project: Project): Target {
  const target = targetOf(project.answers);
  if (!target.items.addView) {
    throw new UsageError(`A ${target.label} project cannot have views. Nothing was written.`);
  }
  if (!hasFeature(project.answers, VIEWS)) requireSameVersion(project, ["--with", VIEWS]);
  return target;
}

export const addView = (request: ViewRequest, options: EditOptions): Promise<ViewAddition> =>
  editProject(options, async (project) => {
    const target = targetWithViews(project);
    const added = await target.items.addView!(project, request);
    const { install, test, build } = target.toolchain(project.answers).commands;
    if (hasFeature(project.answers, VIEWS)) return { ...added, conflicts: [], next: [test, build] };
    return { ...added, conflicts: await addFeature(project, VIEWS), next: [install, test, build] };
  });
