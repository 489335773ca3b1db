// The one place where the runtime loads the author's code, and learns its types.
import { settings, type Config as OwnConfig } from "../config.js";
import * as prompts from "../prompts/index.js";
import * as resources from "../resources/index.js";
import { createServices, type Services as OwnServices } from "../services.js";
import * as tools from "../tools/index.js";
import type { Project } from "./hosts/project.js";

declare module "./api/context.js" {
  interface ProjectTypes {
    config: OwnConfig;
    services: OwnServices;
  }
}

export const project: Project = {
  settings,
  createServices,
  definitions: {
    server: {},
    tools: Object.values(tools),
    resources: Object.values(resources),
    prompts: Object.values(prompts),
  },
};
