export { hasItem } from "../items.js";
export { addApiTools, apiPath, extendApiFile, isTaken, lackingFor, readApiFile } from "./import.js";
