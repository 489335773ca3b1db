import type { Services } from "../services.js";
import type { PromptDefinition } from "./api/prompt.js";
import type { ResourceDefinition } from "./api/resource.js";
import type { ToolDefinition } from "./api/tool.js";
import { RateLimiter } from "./call/rate-limit.js";
import { Work } from "./call/work.js";
import { prepareTools, type Tool } from "./catalogue.js";
import type { RootLogger } from "./log.js";
import { preparePrompts, type Prompt } from "./prompts.js";
import { prepareResources, type Resource } from "./resources.js";
import type { Settings } from "./settings.js";
import type { Store } from "./store/store.js";
import { jobTools } from "./tasks/jobs.js";
import type { Worker } from "./tasks/worker.js";

export interface Definitions {
  tools: ToolDefinition[];
  resources: ResourceDefinition[];
  prompts: PromptDefinition[];
}

interface Parts {
  info: { name: string; version: string; description?: string };
  settings: Settings;
  log: RootLogger;
  store: Store;
  services: Services;
}

/** Everything that is built once, at start-up, and shared by all requests. */
export interface App extends Parts {
  tools: Map<string, Tool>;
  resources: Resource[];
  prompts: Prompt[];
  hasTasks: boolean;
  work: Work;
  /** The tasks that run in this process, by id. */
  workers: Map<string, Worker>;
  rateLimiter: RateLimiter;
}

export function createApp(parts: Parts & Definitions): App {
  const hasTasks = parts.tools.some((tool) => tool?.longRunning);
  return {
    ...parts,
    tools: prepareTools([...parts.tools, ...(hasTasks ? jobTools : [])], parts.info.name),
    resources: prepareResources(parts.resources),
    prompts: preparePrompts(parts.prompts),
    hasTasks,
    work: new Work(parts.settings.MCP_MAX_CALLS),
    workers: new Map(),
    rateLimiter: new RateLimiter(),
  };
}
