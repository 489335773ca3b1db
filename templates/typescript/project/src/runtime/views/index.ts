// The feature "views": a tool can show an interactive page (MCP Apps). This is the server's side.
// What runs in the page is in page/.
import { StartupError } from "../api/errors.js";
import type { ResourceDefinition } from "../api/resource.js";
import type { ToolDefinition } from "../api/tool.js";
import type { ToolListing } from "../engine/catalogue/tools.js";
import type { Feature } from "../hosts/feature.js";
import type { Protocol } from "../mcp/protocol.js";
import { builtViews, type BuiltView } from "./built-views.js";

declare module "../api/tool.js" {
  interface FeatureToolFields {
    /** The view in src/views/ that shows this tool's result. */
    view?: string;
    /** Hides it from the model. This protects nothing: any client can still call it. */
    viewOnly?: boolean;
  }
}

const EXTENSION = "io.modelcontextprotocol/ui";
const MIME_TYPE = "text/html;profile=mcp-app";

export const views: Feature = {
  define: (definitions) => ({
    ...definitions,
    tools: definitions.tools.map(keptFromViews).map(withViewMeta),
    resources: [...definitions.resources, ...builtViews.map(resourceOf)],
  }),

  attach(protocol) {
    const { capabilities } = protocol;
    capabilities.extensions = { ...capabilities.extensions, [EXTENSION]: {} };
    hideViewOnlyTools(protocol);
  },
};

/** The view `order_list` is in the folder order-list, and one with a reserved name in index_. */
const nameOf = (folder: string): string =>
  folder.replaceAll("-", "_").replace(/_$/, "").toLowerCase();
const uriOf = (view: string): string => `ui://views/${nameOf(view)}`;

function resourceOf({ folder, definition, load }: BuiltView): ResourceDefinition {
  const { title, description, csp = {}, ...ui } = definition;
  return {
    name: `${nameOf(folder)}_view`,
    title,
    description,
    uri: uriOf(folder),
    mimeType: MIME_TYPE,
    _meta: { ui: { ...ui, csp } },
    // The usual limit protects a model's context, and no model reads a page.
    maxResultChars: Number.MAX_SAFE_INTEGER,
    read: async () => (await load()).default,
  };
}

/**
 * `confirmOptional` skips the question if a request says that its client cannot ask. A view can say
 * that through a host that passes its `_meta` on, and only the host knows that a view sent it. So the
 * host is told to let no view call such a tool, unless the tool says otherwise.
 */
function keptFromViews(tool: ToolDefinition): ToolDefinition {
  if (!tool?.confirm || !tool.confirmOptional) return tool;
  const ui = { visibility: ["model"], ...(tool._meta?.ui as object | undefined) };
  return { ...tool, _meta: { ...tool._meta, ui } };
}

function withViewMeta(tool: ToolDefinition): ToolDefinition {
  if (tool?.view === undefined && !tool?.viewOnly) return tool;
  const resourceUri = tool.view === undefined ? undefined : uriOf(tool.view);
  if (resourceUri && !builtViews.some(({ folder }) => uriOf(folder) === resourceUri)) {
    const known = builtViews.map(({ folder }) => nameOf(folder)).join(", ") || "none";
    throw new StartupError(
      `Tool ${tool.name} names the view "${tool.view}", which is not in src/views/. The views are: ${known}.`,
    );
  }
  const ui = {
    ...(tool._meta?.ui as object | undefined),
    ...(resourceUri && { resourceUri }),
    ...(tool.viewOnly && { visibility: ["app"] }),
  };
  return {
    ...tool,
    // A host learns of views from the tool list, so tool search must leave these in it.
    pinned: true,
    // Older hosts read the flat key.
    _meta: { ...tool._meta, ui, ...(resourceUri && { "ui/resourceUri": resourceUri }) },
  };
}

/** A host with MCP Apps keeps these tools from its model. Any other client would show them. */
function hideViewOnlyTools({ engine, methods }: Protocol): void {
  const isViewOnly = (name: string): boolean => !!engine.tools.get(name)?.definition.viewOnly;
  if (![...engine.tools.keys()].some(isViewOnly)) return;
  const listAll = methods["tools/list"]!;
  methods["tools/list"] = async (incoming) => {
    const list = (await listAll(incoming)) as { tools: ToolListing[] };
    const { era, headers, capabilities } = incoming.peer;
    // Over legacy HTTP a request does not say what its client can do, and a host needs them listed.
    const isUnknown = era === "legacy" && headers !== undefined;
    if (isUnknown || capabilities?.extensions?.[EXTENSION]) return list;
    return { tools: list.tools.filter(({ name }) => !isViewOnly(name)) };
  };
}
