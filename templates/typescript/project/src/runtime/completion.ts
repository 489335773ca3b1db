import {
  INVALID_PARAMS,
  ProtocolError,
  type CompleteRequest,
  type CompleteResult,
} from "@modelcontextprotocol/server";
import type { App } from "./app.js";
import type { Exchange } from "./call/call.js";
import { guarded } from "./call/guarded.js";
import { cleanText } from "./call/results.js";

const MAX_VALUES = 100;

/** Suggestions for a prompt's argument or a template's variable. The SDK's own know no user. */
export async function complete(
  app: App,
  { ref, argument }: CompleteRequest["params"],
  exchange: Exchange,
): Promise<CompleteResult> {
  const found =
    ref.type === "ref/prompt"
      ? app.prompts.find(({ definition }) => definition.name === ref.name)
      : app.resources.find(({ definition }) => definition.uri === ref.uri);
  if (!found) throw new ProtocolError(INVALID_PARAMS, "No such prompt or resource template.");

  const { name, scopes, complete: completers = {} } = found.definition;
  const completer = Object.hasOwn(completers, argument.name) && completers[argument.name];
  if (!completer) return { completion: { values: [] } };
  return guarded(app, exchange, { completion: name }, scopes, async (ctx) => {
    const all = await completer(argument.value, ctx);
    const values = all.slice(0, MAX_VALUES).map(cleanText);
    return { completion: { values, total: all.length, hasMore: all.length > MAX_VALUES } };
  });
}
