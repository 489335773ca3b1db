export { hasItem } from "./items.js";
export { addApiTools, apiPath, isTaken, lackingFor, readApiFile } from "./openapi.js";
