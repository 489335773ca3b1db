// A suite has the features that it `needs`, whether it runs on `everyStore`, and its tests.
export * from "./keys.js";
export * from "./transactions.js";
