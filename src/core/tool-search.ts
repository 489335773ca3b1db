/** The feature's name, as `--with` takes it. */
export const TOOL_SEARCH = "tool-search";

export const SEARCH_TOOL = "search_tools";
export const CALL_READ_TOOL = "call_read_tool";

/** The tools that the feature adds. No imported tool takes their names, since it may come later. */
export const SEARCH_TOOLS = [SEARCH_TOOL, CALL_READ_TOOL, "call_write_tool"];
