export * from "./admin.js";
export * from "./tickets.js";
