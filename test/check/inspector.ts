import { fileURLToPath } from "node:url";
import { fetchInspector } from "../../src/check/inspector-cache.js";

/** Spread into a command's environment, so that the whole suite fetches the Inspector once. */
export const inspectorEnv = {
  MCP_GEN_CACHE_DIR: fileURLToPath(new URL("../../node_modules/.cache/mcp-gen", import.meta.url)),
};

export function cachedInspector() {
  Object.assign(process.env, inspectorEnv);
  return fetchInspector();
}
