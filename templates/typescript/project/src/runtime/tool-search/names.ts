import type { Tool } from "../engine/catalogue/tools.js";
import { JOB_TOOLS } from "../engine/tasks/job-tools.js";

export const SEARCH = "search_tools";
export const CALL_READ = "call_read_tool";
export const CALL_WRITE = "call_write_tool";
export const OWN_NAMES = [SEARCH, CALL_READ, CALL_WRITE];

/** The job tools are listed because results tell the model to call them by name. */
export function isListed({ definition: { name, pinned } }: Tool): boolean {
  return pinned === true || OWN_NAMES.includes(name) || JOB_TOOLS.includes(name);
}

/** MCP Apps lets a tool say that it is not for the model, which may then neither find nor call it. */
export function canBeFound({ listing: { name, _meta } }: Tool): boolean {
  const { visibility = ["model"] } = (_meta?.ui ?? {}) as { visibility?: string[] };
  return !OWN_NAMES.includes(name) && visibility.includes("model");
}

/** A tool counts as a read only if both its effect and its annotations say so. */
export function callerOf({ definition, listing }: Tool): string {
  return definition.effect === "read" && listing.annotations.readOnlyHint ? CALL_READ : CALL_WRITE;
}
