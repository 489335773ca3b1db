import { changeFeatures } from "../core/answers.js";
import { UsageError } from "../core/errors.js";
import type { Project } from "../project/project.js";
import { syncManaged } from "../project/sync.js";
import { manifest } from "../system/own-package.js";
import { checkAnswers, targetOf } from "../targets/registry.js";

export const TOOL_SEARCH = "tool-search";
/** The tools that the feature adds. No imported tool takes their names, since it may come later. */
export const SEARCH_TOOLS = ["search_tools", "call_read_tool", "call_write_tool"];

export const hasToolSearch = ({ answers }: Project): boolean =>
  answers.features?.includes(TOOL_SEARCH) ?? false;

/** Turns the feature on in a project in memory. Gives what the user must do about it. */
export async function addToolSearch(project: Project): Promise<string[]> {
  if (project.version !== manifest.version) {
    throw new UsageError(`Run mcp-gen upgrade --with ${TOOL_SEARCH} first, and then import.`);
  }
  const { answers } = project;
  answers.features = changeFeatures(answers.features, { with: [TOOL_SEARCH] });
  checkAnswers(answers);
  const { conflicts } = await syncManaged(project, targetOf(answers).managed);
  return conflicts.map(({ path, message }) => `${path} ${message}.`);
}
