import { ResourceNotFoundError } from "@modelcontextprotocol/server";
import type { ListedResource } from "../api/content.js";
import type { Engine } from "../engine/engine.js";
import { visibleOf } from "../engine/items.js";
import { Refusal } from "../engine/refusal.js";
import { listResources, readResource } from "../engine/resources.js";
import {
  findItem,
  invalidCursor,
  refuseCursor,
  requestFor,
  serveMethod,
  serveOrThrow,
  type Method,
} from "./requests.js";
import { decodeVariables, uriMatcher } from "./uri-templates.js";

const PAGE_SIZE = 500;

export function resourceMethods({ resources }: Engine): Record<string, Method> {
  if (resources.length === 0) return {};
  // A fixed URI wins over a template that matches it too.
  const matchers = resources
    .toSorted((a, b) => Number(a.isTemplate) - Number(b.isTemplate))
    .map((resource) => ({ ...resource, match: uriMatcher(resource) }));

  const read: Method<{ uri: string }> = async (incoming) => {
    const url = URL.parse(incoming.params.uri);
    const notFound = (): ResourceNotFoundError => new ResourceNotFoundError(incoming.params.uri);
    const candidates = matchers.filter(({ match }) => url && match(url));
    const resource = await findItem(incoming, "resource", candidates, notFound);
    const { name, scopes } = resource.definition;
    const args = decodeVariables(resource.match(url!)!);

    const request = requestFor(incoming, "resource", name);
    return serveOrThrow(incoming, request, { scopes, args: args ?? {} }, () => {
      if (!args) throw new Refusal("invalid", "The URI has a % that is not a valid escape.");
      return readResource(request, resource, url!.href, args);
    }).catch((error: unknown) => {
      throw request.outcome === "not_found" ? notFound() : error;
    });
  };

  return {
    "resources/read": read,
    "resources/list": list,
    "resources/templates/list": listTemplates,
  };
}

const list: Method<{ cursor?: string }> = (incoming) =>
  serveMethod(incoming, async (request) =>
    pageOf(await listResources(request), incoming.params.cursor),
  );

/** Pages go by URI, so that one which is added or removed meanwhile shifts no other. */
function pageOf(all: ListedResource[], cursor?: string): object {
  if (!cursor && all.length <= PAGE_SIZE) return { resources: all };
  const after = cursor ? Buffer.from(cursor, "base64url").toString() : "";
  if (cursor && !after.startsWith("after ")) throw invalidCursor();
  const rest = all
    .filter(({ uri }) => uri > after.slice("after ".length))
    .sort((a, b) => (a.uri < b.uri ? -1 : 1));
  const resources = rest.slice(0, PAGE_SIZE);
  if (rest.length <= PAGE_SIZE) return { resources };
  return {
    resources,
    nextCursor: Buffer.from(`after ${resources.at(-1)!.uri}`).toString("base64url"),
  };
}

const listTemplates: Method<{ cursor?: string }> = (incoming) =>
  serveMethod(incoming, async (request) => {
    refuseCursor(incoming.params.cursor);
    const templates = incoming.engine.resources.filter(({ isTemplate }) => isTemplate);
    const resourceTemplates = (await visibleOf(request, "resource", templates)).map(
      ({ definition, mimeType }) => {
        const { uri, name, title, description, annotations, icons, _meta } = definition;
        return { uriTemplate: uri, name, title, description, mimeType, annotations, icons, _meta };
      },
    );
    return { resourceTemplates };
  });
