import type { Prompt, Tool } from "@modelcontextprotocol/client";
import { hasToolSearch } from "../../call/tools.js";
import { propertiesOf, typesOf } from "../../call/values.js";
import { list, type Offer } from "../../commands/list.js";
import { SEARCH_TOOL } from "../../core/tool-search.js";
import { finish } from "../frame.js";
import { withoutControls } from "../remark.js";
import type { ServerFlags } from "../server-flags.js";
import { serverOptions } from "../server-options.js";

function toolHeading({ name, inputSchema, annotations }: Tool): string {
  const parameters = [...propertiesOf(inputSchema)].map(([field, schemas]) => {
    const type = typesOf(schemas, inputSchema).join(" | ") || "any";
    return `${field}${inputSchema.required?.includes(field) ? "" : "?"}: ${type}`;
  });
  return `${name}(${parameters.join(", ")})${annotations?.readOnlyHint ? "  [read]" : ""}`;
}

function promptHeading({ name, arguments: parameters = [] }: Prompt): string {
  return `${name}(${parameters.map((each) => each.name + (each.required ? "" : "?")).join(", ")})`;
}

function section<Item extends { description?: string }>(
  title: string,
  items: Item[],
  heading: (item: Item) => string,
): string[] {
  const lines = items.flatMap((item) => {
    const [summary] = (item.description ?? "").trim().split("\n");
    return [`  ${heading(item)}`, ...(summary ? [`      ${summary}`] : [])];
  });
  return items.length > 0 ? [[`${title}:`, ...lines].join("\n")] : [];
}

function offerText({ tools, resources, resourceTemplates, prompts }: Offer): string {
  const sections = [
    ...section("Tools", tools, toolHeading),
    ...section("Resources", resources, ({ uri }) => uri),
    ...section("Resource templates", resourceTemplates, ({ uriTemplate }) => uriTemplate),
    ...section("Prompts", prompts, promptHeading),
  ];
  if (hasToolSearch(tools)) {
    sections.push(`To find the tools that are not listed: mcp-gen call ${SEARCH_TOOL} query=WORDS`);
  }
  return withoutControls(sections.join("\n\n")) || "The server lists nothing.";
}

export async function run(words: string[], flags: ServerFlags): Promise<void> {
  const offer = await list(serverOptions(words, flags));
  finish(flags, { ok: true, ...offer }, flags.json ? "" : offerText(offer));
}
