import { INVALID_PARAMS, ProtocolError, type CompleteRequest } from "@modelcontextprotocol/server";
import type { Prompt } from "../engine/catalogue/prompts.js";
import type { Resource } from "../engine/catalogue/resources.js";
import { complete } from "../engine/completion.js";
import type { Engine } from "../engine/engine.js";
import { findItem, requestFor, serveOrThrow, type Method } from "./requests.js";

export function completionMethods({ prompts, resources }: Engine): Record<string, Method> {
  return prompts.size + resources.length > 0 ? { "completion/complete": suggest } : {};
}

const suggest: Method<CompleteRequest["params"]> = async (incoming) => {
  const { prompts, resources } = incoming.engine;
  const { ref, argument, context } = incoming.params;
  const candidates: (Prompt | Resource)[] =
    ref.type === "ref/prompt"
      ? [...prompts.values()].filter(({ definition }) => definition.name === ref.name)
      : resources.filter(({ definition }) => definition.uri === ref.uri);
  const kind = ref.type === "ref/prompt" ? "prompt" : "resource";
  const notFound = (): ProtocolError =>
    new ProtocolError(INVALID_PARAMS, "No such prompt or resource template.");
  const { definition } = await findItem(incoming, kind, candidates, notFound);

  const request = requestFor(incoming, "completion", definition.name);
  return serveOrThrow(incoming, request, { scopes: definition.scopes }, async () => ({
    completion: await complete(request, definition.complete, argument, context?.arguments),
  }));
};
