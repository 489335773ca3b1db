import type { Feature } from "./feature.js";

export const subscriptions: Feature = {
  name: "subscriptions",
  paths: ["src/runtime/subscriptions/"],
  runtimeExport: { name: "subscriptions", from: "./subscriptions/index.js" },
};
