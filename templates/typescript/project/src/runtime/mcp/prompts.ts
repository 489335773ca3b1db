import { INVALID_PARAMS, ProtocolError } from "@modelcontextprotocol/server";
import type { JsonSchema } from "../engine/catalogue/json-schema.js";
import type { Prompt } from "../engine/catalogue/prompts.js";
import type { Engine } from "../engine/engine.js";
import { visibleOf } from "../engine/items.js";
import { renderPrompt } from "../engine/prompts.js";
import {
  findItem,
  refuseCursor,
  requestFor,
  serveMethod,
  serveOrThrow,
  type Method,
} from "./requests.js";

export function promptMethods({ prompts }: Engine): Record<string, Method> {
  return prompts.size > 0 ? { "prompts/list": list, "prompts/get": get } : {};
}

const list: Method<{ cursor?: string }> = (incoming) =>
  serveMethod(incoming, async (request) => {
    refuseCursor(incoming.params.cursor);
    const shown = await visibleOf(request, "prompt", [...incoming.engine.prompts.values()]);
    return { prompts: shown.map(listingOf) };
  });

function listingOf({ definition, input }: Prompt): object {
  const { name, title, description, icons, _meta } = definition;
  const { properties = {}, required = [] } = input.json;
  const args = Object.entries(properties).map(([field, schema]) => ({
    name: field,
    description: (schema as JsonSchema).description,
    required: required.includes(field),
  }));
  return { name, title, description, icons, arguments: args, _meta };
}

const get: Method<{ name: string; arguments?: Record<string, string> }> = async (incoming) => {
  const { name, arguments: args = {} } = incoming.params;
  const named = incoming.engine.prompts.get(name);
  const notFound = (): ProtocolError =>
    new ProtocolError(INVALID_PARAMS, `Prompt ${name} not found`);
  const prompt = await findItem(incoming, "prompt", named ? [named] : [], notFound);
  const request = requestFor(incoming, "prompt", name);
  const admission = { scopes: prompt.definition.scopes, args };
  return serveOrThrow(incoming, request, admission, () => renderPrompt(request, prompt, args));
};
