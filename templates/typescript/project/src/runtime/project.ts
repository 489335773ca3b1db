// The one place where the runtime loads the author's code.
import * as prompts from "../prompts/index.js";
import * as resources from "../resources/index.js";
import * as tools from "../tools/index.js";
import type { Definitions } from "./app.js";

export { settings } from "../config.js";
export { createServices } from "../services.js";

export const definitions: Definitions = {
  tools: Object.values(tools),
  resources: Object.values(resources),
  prompts: Object.values(prompts),
};
