import { TOOL_SEARCH } from "../../../core/tool-search.js";
import type { Feature } from "./feature.js";

export const toolSearch: Feature = {
  name: TOOL_SEARCH,
  paths: ["src/runtime/tool-search/"],
  dependencies: ["minisearch", "stemmer"],
  runtimeExport: { name: "toolSearch", from: "./tool-search/index.js" },
};
