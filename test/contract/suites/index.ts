// A suite has the features that it `needs`, whether it runs on `everyStore`, and its tests.
export * from "./access.js";
export * from "./arguments.js";
export * from "./confirm.js";
export * from "./failures.js";
export * from "./keys.js";
export * from "./process.js";
export * from "./requests.js";
export * from "./results.js";
export * from "./shop.js";
export * from "./stdio.js";
export * from "./tasks.js";
export * from "./transactions.js";
