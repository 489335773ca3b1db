import type { Tool } from "../engine/catalogue/tools.js";
import { JOB_TOOLS } from "../engine/tasks/job-tools.js";

export const SEARCH = "search_tools";
export const CALL_READ = "call_read_tool";
export const CALL_WRITE = "call_write_tool";
export const OWN_NAMES = [SEARCH, CALL_READ, CALL_WRITE];

/** The job tools are listed because results tell the model to call them by name. */
export function isListed(tool: Tool): boolean {
  const { name, pinned } = tool.definition;
  if (OWN_NAMES.includes(name) || JOB_TOOLS.includes(name)) return true;
  return pinned === true || (canBeFound(tool) && callerOf(tool) === name);
}

/** A tool that is not for the model can be neither found nor called by it. */
export function canBeFound(tool: Tool): boolean {
  return !OWN_NAMES.includes(tool.listing.name) && visibilityOf(tool).includes("model");
}

/** The listed tool through which this one is called. */
export function callerOf(tool: Tool): string {
  const { definition, listing } = tool;
  // A host keeps a tool from its views by name, so a calling tool would be a way around that.
  if (!visibilityOf(tool).includes("app")) return definition.name;
  // A tool counts as a read only if both its effect and its annotations say so.
  return definition.effect === "read" && listing.annotations.readOnlyHint ? CALL_READ : CALL_WRITE;
}

/** MCP Apps lets a tool say who may call it: the model, a view ("app") or both. */
function visibilityOf({ listing }: Tool): string[] {
  const { visibility = ["model", "app"] } = (listing._meta?.ui ?? {}) as { visibility?: string[] };
  return visibility;
}
