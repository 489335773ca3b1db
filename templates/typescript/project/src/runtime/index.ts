// All that your own code imports. This file, testing.ts and upstream/index.ts stay
// compatible; the rest of this folder may change on an upgrade.
export { audio, image, reply, type ContentBlock, type Reply } from "./api/content.js";
export type { Auth, Context, Logger, ToolContext, UserStore } from "./api/context.js";
export { NotWritten, OutcomeUnknown, ToolError } from "./api/errors.js";
export { defineHandle, type Handle } from "./api/handle.js";
export { definePrompt } from "./api/prompt.js";
export { defineResource } from "./api/resource.js";
export { defineServer, type Middleware } from "./api/server.js";
export { defineTool, type Effect } from "./api/tool.js";
