import type { Feature } from "./feature.js";

export const toolSearch: Feature = {
  name: "tool-search",
  paths: ["src/runtime/tool-search/"],
  dependencies: ["minisearch", "stemmer"],
  runtimeExport: { name: "toolSearch", from: "./tool-search/index.js" },
};
