import type { Feature } from "./feature.js";

export const views: Feature = {
  name: "views",
  paths: ["src/runtime/views/", "scripts/views/"],
  devDependencies: ["@modelcontextprotocol/ext-apps", "rolldown"],
  runtimeExport: { name: "views", from: "./views/index.js" },
};
