import {
  inputRequired,
  inputResponse,
  type InputRequiredResult,
} from "@modelcontextprotocol/server";
import { Refusal } from "../errors.js";
import { clip } from "../limits.js";
import { put, randomId } from "../store/space.js";
import type { ToolCall } from "./pipeline.js";
import { cleanText } from "./results.js";
import { withDeadline } from "./work.js";

const ANSWER_WITHIN_MS = 10 * 60_000;

/**
 * Returns the question to ask, or nothing once the user has accepted it. The question is a record
 * in the user's space, which binds it to user, tool and arguments on every replica; deleting that
 * record is what makes an answer count once.
 */
export async function confirm(toolCall: ToolCall): Promise<InputRequiredResult | undefined> {
  const { call, tool, input } = toolCall;
  const { name, confirmOptional } = tool.definition;
  if (!tool.definition.confirm || toolCall.confirmed) return undefined;

  const { mcp, canAsk } = call.exchange;
  if (!mcp || !canAsk) {
    if (confirmOptional) return undefined;
    const message = `${name} needs the user's confirmation, and this client cannot ask for it. Nothing was done. Use a client that supports elicitation.`;
    throw new Refusal("unconfirmed", message);
  }

  const about = `${name} ${toolCall.fingerprint} ${toolCall.key ?? ""}`;
  const state = mcp.mcpReq.requestState();
  const answer = inputResponse(mcp.mcpReq.inputResponses, "confirm");
  if (typeof state === "string" && /^\w{1,64}$/.test(state) && answer.kind === "elicit") {
    const key = `confirm:${state}`;
    const asked = await call.space.get<string>(key);
    if (
      asked?.value === about &&
      (await call.space.commit([{ key, version: asked.version }], [{ key }]))
    ) {
      if (answer.action !== "accept") {
        throw new Refusal("declined", "The user did not confirm. Nothing was done.");
      }
      toolCall.confirmed = true;
      return undefined;
    }
  }

  const question = Promise.resolve(tool.definition.confirm(input));
  const message = cleanText(clip(await withDeadline(tool.timeoutMs, question)));
  const requestState = randomId();
  await call.space.commit([], [put(`confirm:${requestState}`, about, ANSWER_WITHIN_MS)]);
  call.outcome = "asked";
  const requestedSchema = { type: "object", properties: {} } as const;
  return inputRequired({
    inputRequests: { confirm: inputRequired.elicit({ message, requestedSchema }) },
    requestState,
  });
}
