import { blob, type ListedResource, type ResourceContents } from "../api/content.js";
import { parseArguments } from "./arguments.js";
import type { Resource } from "./catalogue/resources.js";
import { holdsScopes } from "./client.js";
import { checkSize, plainResult } from "./content.js";
import { runWithContext, visibleOf } from "./items.js";
import { Refusal } from "./refusal.js";
import type { UserRequest } from "./request.js";
import { fromText } from "./sent-values.js";

const LIMIT_ADVICE =
  "It is set by maxResultChars on the resource, or else by MCP_MAX_RESOURCE_CHARS.";

export function readResource(
  request: UserRequest,
  { definition, variables }: Resource,
  uri: string,
  matched: Record<string, unknown>,
): Promise<{ contents: ResourceContents[] }> {
  const { settings } = request.engine;
  return runWithContext(request, async (ctx) => {
    const values = await parseArguments(variables, fromText(matched, variables.json, settings));
    const value = await definition.read(values as Record<string, unknown>, ctx);
    if (value === undefined) throw new Refusal("not_found", "Resource not found.");
    const { mimeType } = definition;
    const type =
      typeof mimeType === "function" ? mimeType(values as Record<string, unknown>) : mimeType;
    const maxChars = definition.maxResultChars ?? settings.MCP_MAX_RESOURCE_CHARS;
    const resource = { ...contentsOf(uri, value, maxChars, type), _meta: definition._meta };
    checkSize([{ type: "resource", resource }], maxChars, LIMIT_ADVICE);
    return { contents: [resource] };
  });
}

/** A resource's content is sent exactly as it is: a client may save it, or compare it. */
function contentsOf(
  uri: string,
  value: unknown,
  maxChars: number,
  mimeType?: string,
): ResourceContents {
  if (typeof value === "string") return { uri, mimeType: mimeType ?? "text/plain", text: value };
  if (value instanceof Uint8Array) return blob(uri, value, mimeType);
  return {
    uri,
    mimeType: mimeType ?? "application/json",
    text: JSON.stringify(plainResult(value, { maxChars }, LIMIT_ADVICE)),
  };
}

/** All that `resources/list` shows to the caller. */
export async function listResources(request: UserRequest): Promise<ListedResource[]> {
  const shown = await visibleOf(request, "resource", request.engine.resources);
  const lists = await Promise.all(shown.map((resource) => entriesOf(request, resource)));
  return lists.flat();
}

async function entriesOf(
  request: UserRequest,
  { definition, isTemplate, mimeType }: Resource,
): Promise<ListedResource[]> {
  const { uri, name, title, description, annotations, icons, _meta, list, scopes } = definition;
  if (!isTemplate) return [{ uri, name, title, description, mimeType, annotations, icons, _meta }];
  // These names are the user's data, unlike a fixed resource's, so they need the scopes too.
  if (!list || !holdsScopes(request.caller, scopes)) return [];
  const listed = await runWithContext(request, async (ctx) => list(ctx));
  return listed.map((resource) => ({ mimeType, ...resource }));
}
