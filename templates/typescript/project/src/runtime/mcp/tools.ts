import {
  INVALID_PARAMS,
  MissingRequiredClientCapabilityError,
  ProtocolError,
} from "@modelcontextprotocol/server";
import type { ToolListing } from "../engine/catalogue/tools.js";
import { QuestionPending } from "../engine/client.js";
import type { Engine } from "../engine/engine.js";
import { visibleOf } from "../engine/items.js";
import { MissingScopes } from "../engine/refusal.js";
import { TASK } from "../engine/tasks/follow.js";
import { callTool } from "../engine/tools/call-tool.js";
import { findItem, refuseCursor, requestFor, serveMethod, type Method } from "./requests.js";
import { createdTask } from "./tasks.js";

export function toolMethods(engine: Engine): Record<string, Method> {
  const all = [...engine.tools.values()];
  const listOf = (tools: typeof all): { tools: ToolListing[] } => ({
    tools: tools.map(({ listing }) => listing),
  });
  // The same object for every caller who sees all, so that a transport can keep its JSON.
  const wholeList = listOf(all);

  const list: Method<{ cursor?: string }> = (incoming) =>
    serveMethod(incoming, async (request) => {
      refuseCursor(incoming.params.cursor);
      const shown = await visibleOf(request, "tool", all);
      return shown.length === all.length ? wholeList : listOf(shown);
    });
  return { "tools/list": list, "tools/call": call };
}

const call: Method<{ name: string; arguments?: Record<string, unknown> }> = async (incoming) => {
  const { engine, peer, params } = incoming;
  const { name, arguments: args = {} } = params;
  const named = engine.tools.get(name);
  const notFound = (): ProtocolError => new ProtocolError(INVALID_PARAMS, `Tool ${name} not found`);
  const tool = await findItem(incoming, "tool", named ? [named] : [], notFound);

  const request = requestFor(incoming, "tool", name);
  const result = await callTool(request, tool, args);
  if (result[TASK]) return createdTask(result[TASK], request.notice);

  const refusal = result.isError ? request.refusal : undefined;
  if (refusal instanceof QuestionPending) {
    const question = {
      method: "elicitation/create",
      params: { mode: "form", ...refusal.question },
    };
    return {
      resultType: "input_required",
      inputRequests: { [refusal.key]: question },
      requestState: refusal.state,
    };
  }
  if (refusal instanceof MissingScopes) peer.challenge?.(refusal.scopes);
  if (refusal?.outcome === "unconfirmed" && peer.era === "modern") {
    const requiredCapabilities = { elicitation: { form: {} } };
    throw new MissingRequiredClientCapabilityError({ requiredCapabilities }, refusal.message);
  }
  return result;
};
