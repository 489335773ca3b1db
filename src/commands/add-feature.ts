import { changeFeatures } from "../core/answers.js";
import type { Project } from "../project/project.js";
import { syncManaged } from "../project/sync.js";
import { checkAnswers, targetOf } from "../targets/registry.js";

/** Turns a feature on in a project in memory. Gives the conflicts that the author must settle. */
export async function addFeature(project: Project, name: string): Promise<string[]> {
  const { answers } = project;
  answers.features = changeFeatures(answers.features, { with: [name] });
  checkAnswers(answers);
  const { conflicts } = await syncManaged(project, targetOf(answers).managed);
  return conflicts.map(({ path, message }) => `${path} ${message}.`);
}
