// For a server with more tools than a model can read. It lists the pinned tools, one that searches
// the others, and two that call what was found.
import { StartupError } from "../api/errors.js";
import type { ServerDefinition } from "../api/server.js";
import type { Feature } from "../hosts/feature.js";
import { callingTools, withFoundCalls } from "./calls.js";
import { isListed, OWN_NAMES } from "./names.js";
import { searchTool } from "./search-tool.js";
import type { ToolListing } from "../engine/catalogue/tools.js";

export const toolSearch: Feature = {
  define(definitions) {
    const { server, tools } = definitions;
    const taken = tools.find((tool) => OWN_NAMES.includes(tool?.name));
    if (taken) throw new StartupError(`Tool search adds ${taken.name}. Rename your tool.`);
    return {
      ...definitions,
      server: withOwnToolsVisible(server),
      tools: [searchTool(), ...callingTools, ...tools],
    };
  },

  attach({ engine, methods }) {
    const listed = new Set(
      [...engine.tools.values()].filter(isListed).map(({ listing }) => listing.name),
    );
    const listAll = methods["tools/list"]!;
    methods["tools/list"] = async (incoming) => {
      const { tools } = (await listAll(incoming)) as { tools: ToolListing[] };
      return { tools: tools.filter(({ name }) => listed.has(name)) };
    };
    methods["tools/call"] = withFoundCalls(methods["tools/call"]!);
  },
};

/** `visible` decides about each tool that is found. To hide the search would hide them all. */
function withOwnToolsVisible(server: ServerDefinition): ServerDefinition {
  const { visible } = server;
  if (typeof visible !== "function") return server;
  return {
    ...server,
    visible: (item, ctx) =>
      (item.kind === "tool" && OWN_NAMES.includes(item.name)) || visible(item, ctx),
  };
}
