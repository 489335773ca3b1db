// Follows each tool's link to its view (MCP Apps), as a host does.
import type { Observation } from "./findings.js";
import { asList, asObject } from "../core/json.js";
import { type Ask, orSilence } from "./protocol.js";
import { quote } from "./text.js";
import type { Tool } from "./tool-list.js";
import { describe } from "./wire/wire.js";

const MIME_TYPE = "text/html;profile=mcp-app";
/** A page is often a megabyte, and a connection has a limit. */
const MAX_PAGES = 30;
/** These refuse our credentials or our pace, and say nothing of the link. */
const NOT_ABOUT_THE_LINK = [401, 403, 429];

function linkOf(tool: Tool): unknown {
  const meta = asObject(asObject(tool)._meta);
  return asObject(meta.ui).resourceUri ?? meta["ui/resourceUri"];
}

async function faultOf(ask: Ask, uri: unknown): Promise<string | undefined> {
  if (typeof uri !== "string" || !uri.startsWith("ui://")) return "which is no ui:// URI";
  const reply = await orSilence(ask("resources/read", { uri }));
  if (NOT_ABOUT_THE_LINK.includes(reply.status ?? 0)) return undefined;
  const [page] = asList(asObject(reply.result).contents).map(asObject);
  if (!page) return `and reading that gave ${describe(reply)}`;
  if (String(page.mimeType).replaceAll(" ", "").toLowerCase() !== MIME_TYPE) {
    return `whose type is ${quote(page.mimeType)}`;
  }
  return page.text || page.blob ? undefined : "which is empty";
}

export async function probeViews(ask: Ask, tools: readonly Tool[]): Promise<Observation[]> {
  const links = new Set(tools.map(linkOf).filter((uri) => uri !== undefined));
  const faults = new Map<unknown, string | undefined>();
  for (const uri of [...links].slice(0, MAX_PAGES)) faults.set(uri, await faultOf(ask, uri));
  return tools.flatMap((tool) => {
    const uri = linkOf(tool);
    const fault = faults.get(uri);
    return fault
      ? { id: "view-link", seen: `${quote(tool.name)} shows ${quote(uri)}, ${fault}` }
      : [];
  });
}
