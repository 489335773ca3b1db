// The one place where the runtime loads the author's code, and learns its types.
import * as config from "../config.js";
import * as prompts from "../prompts/index.js";
import * as resources from "../resources/index.js";
import server from "../server.js";
import { createServices, type Services as OwnServices } from "../services.js";
import * as tools from "../tools/index.js";
import type { ToolDefinition } from "./api/tool.js";
import { features } from "./features.js";
import type { Project } from "./hosts/project.js";

declare module "./api/context.js" {
  interface ProjectTypes {
    config: config.Config;
    services: OwnServices;
  }
}

// src/config.ts need not export `positionals`.
const { positionals = [] }: { settings: unknown; positionals?: readonly string[] } = { ...config };

export const project: Project = {
  settings: config.settings,
  positionals,
  createServices,
  features,
  definitions: {
    server,
    // With the type given, the compiler forms no union of what may be thousands of tools.
    tools: Object.values<ToolDefinition>(tools),
    resources: Object.values(resources),
    prompts: Object.values(prompts),
  },
};
