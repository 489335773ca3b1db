import {
  ResourceNotFoundError,
  ResourceTemplate,
  UriTemplate,
  type ReadResourceResult,
  type Variables,
} from "@modelcontextprotocol/server";
import { z } from "zod";
import type { ResourceDefinition } from "./api/resource.js";
import type { App } from "./app.js";
import { fromText, parseArguments } from "./call/arguments.js";
import type { Exchange } from "./call/call.js";
import { guarded } from "./call/guarded.js";
import { checkSize, cleanText, toJsonText } from "./call/results.js";
import { checkEach, describedShape } from "./definitions.js";
import { Refusal } from "./errors.js";
import { toJsonSchema, type JsonSchema } from "./json-schema.js";

export interface Resource {
  definition: ResourceDefinition;
  template?: ResourceTemplate;
  variables: z.ZodObject;
  json: JsonSchema;
}

const shape = describedShape.extend({ uri: z.string(), read: z.function() });

export function prepareResources(definitions: ResourceDefinition[]): Resource[] {
  const uris = new Set<string>();
  return checkEach("Resource", definitions, shape, (definition) => {
    const { uri, variables = z.object({}) } = definition;
    if (!/^[a-z][a-z\d+.-]*:/i.test(uri)) throw new Error("its uri needs a scheme, as in app://x");
    if (uris.has(uri)) throw new Error(`${uri} is used twice`);
    uris.add(uri);
    const json = toJsonSchema(variables, "input");
    if (!UriTemplate.isTemplate(uri)) return { definition, variables, json };

    const template = new ResourceTemplate(uri, { list: undefined });
    const unchecked = template.uriTemplate.variableNames.find((name) => !json.properties![name]);
    if (unchecked) throw new Error(`{${unchecked}} needs a schema in variables`);
    return { definition, template, variables, json };
  });
}

export async function readResource(
  app: App,
  { definition, variables, json }: Resource,
  uri: string,
  matched: Variables,
  exchange: Exchange,
): Promise<ReadResourceResult> {
  const { name, scopes } = definition;
  const content = await guarded(app, exchange, { resource: name }, scopes, async (ctx) => {
    const values = await parseArguments(variables, fromText(decode(matched), json, app.settings));
    const value = await definition.read(values, ctx);
    if (value === undefined) return undefined;
    const resource = { uri, ...contentOf(value, definition.mimeType) };
    checkSize([{ type: "resource", resource }], app.settings);
    return resource;
  });
  if (!content) throw new ResourceNotFoundError(uri);
  return { contents: [content] };
}

/** Before validation, or `%2e%2e%2f` would pass a schema that forbids `../`. */
function decode(matched: Variables): Record<string, unknown> {
  const plain = (value: string | string[]): unknown =>
    Array.isArray(value) ? value.map(plain) : decodeURIComponent(value);
  try {
    const given = Object.entries(matched).filter(([, value]) => value !== undefined);
    return Object.fromEntries(given.map(([name, value]) => [name, plain(value)]));
  } catch {
    throw new Refusal("invalid", "The URI has a % that is not a valid escape.");
  }
}

type Content = { mimeType: string } & ({ text: string } | { blob: string });

function contentOf(value: unknown, mimeType?: string): Content {
  if (typeof value === "string")
    return { mimeType: mimeType ?? "text/plain", text: cleanText(value) };
  if (value instanceof Uint8Array) {
    const blob = Buffer.from(value).toString("base64");
    return { mimeType: mimeType ?? "application/octet-stream", blob };
  }
  return { mimeType: mimeType ?? "application/json", text: toJsonText(value) };
}
