import { handleTypes } from "../api/handle.js";
import type { PromptDefinition } from "../api/prompt.js";
import type { ResourceDefinition } from "../api/resource.js";
import type { ServerDefinition } from "../api/server.js";
import type { ToolDefinition } from "../api/tool.js";
import { preparePrompts } from "./catalogue/prompts.js";
import { prepareResources } from "./catalogue/resources.js";
import { checkServer } from "./catalogue/server.js";
import { prepareTools } from "./catalogue/tools.js";
import { Queues } from "./conflicts.js";
import type { Engine } from "./engine.js";
import { InFlight } from "./in-flight.js";
import { Installation, type Identity } from "./installation.js";
import { RateLimiter } from "./rate-limit.js";
import { jobTools, withJobToolsVisible } from "./tasks/job-tools.js";

/** What the author has defined. */
export interface Definitions {
  server: ServerDefinition;
  tools: ToolDefinition[];
  resources: ResourceDefinition[];
  prompts: PromptDefinition[];
}

export interface EngineParts
  extends
    Definitions,
    Pick<Engine, "info" | "settings" | "log" | "store" | "services" | "questionOf"> {
  identity?: Identity;
}

/** It throws StartupError if a definition is wrong. */
export function createEngine(parts: EngineParts): Engine {
  const { info, server, settings, log, store, services, questionOf, identity = {} } = parts;
  checkServer(server);
  const { title, icons, websiteUrl } = server;
  const tools = prepareTools([...parts.tools, ...jobTools(parts.tools)], info.name);
  for (const { name: handle, createdBy } of handleTypes.values()) {
    if (!tools.has(createdBy)) log.warn({ handle, createdBy }, "createdBy names no tool");
  }
  return {
    info: { ...info, title, icons, websiteUrl },
    server: withJobToolsVisible(server, parts.tools),
    settings,
    log,
    store,
    services,
    installation: new Installation(store, identity),
    questionOf,
    tools,
    resources: prepareResources(parts.resources),
    prompts: preparePrompts(parts.prompts),
    inFlight: new InFlight(settings.MCP_MAX_CALLS),
    rateLimiter: new RateLimiter(),
    queues: new Queues(),
    runningTasks: new Map(),
    additions: { context: [], serverParts: {} },
  };
}
