import { changeFeatures } from "../core/answers.js";
import { UsageError } from "../core/errors.js";
import type { Project } from "../project/project.js";
import { syncManaged } from "../project/sync.js";
import { manifest } from "../system/own-package.js";
import { checkAnswers, targetOf } from "../targets/registry.js";
import type { Target, ViewRequest } from "../targets/target.js";
import type { Addition } from "./add-item.js";
import { type EditOptions, editProject } from "./editing.js";

const VIEWS = "views";

export interface ViewAddition extends Addition {
  /** What the author must settle in the files that the feature changes. */
  conflicts: string[];
}

const hasViews = ({ answers }: Project): boolean => answers.features?.includes(VIEWS) ?? false;

/** The project's target, if the project can be given a view. */
export function targetWithViews(project: Project): Target {
  const target = targetOf(project.answers);
  if (!target.items.addView) {
    throw new UsageError(`A ${target.label} project cannot have views. Nothing was written.`);
  }
  if (!hasViews(project) && project.version !== manifest.version) {
    throw new UsageError(
      `This project is at version ${project.version} and this mcp-gen is ${manifest.version}. Run mcp-gen upgrade --with ${VIEWS} first.`,
    );
  }
  return target;
}

async function addFeature(project: Project, { managed }: Target): Promise<string[]> {
  const { answers } = project;
  answers.features = changeFeatures(answers.features, { with: [VIEWS] });
  checkAnswers(answers);
  const { conflicts } = await syncManaged(project, managed);
  return conflicts.map(({ path, message }) => `${path} ${message}.`);
}

export const addView = (request: ViewRequest, options: EditOptions): Promise<ViewAddition> =>
  editProject(options, async (project) => {
    const target = targetWithViews(project);
    const added = await target.items.addView!(project, request);
    const { install, test, build } = target.toolchain(project.answers).commands;
    if (hasViews(project)) return { ...added, conflicts: [], next: [test, build] };
    return { ...added, conflicts: await addFeature(project, target), next: [install, test, build] };
  });
