import { fingerprint, mayBeId, randomId } from "../../store/ids.js";
import { put } from "../../store/scope.js";
import {
  ANSWER_WITHIN_MS,
  QuestionPending,
  type Answer,
  type Asking,
  type Question,
} from "../client.js";
import { contextFor } from "../context.js";
import { Refusal } from "../refusal.js";
import { shortText } from "../text.js";
import type { CheckedCall } from "./checked-call.js";

/** Some clients accept a form without asking anyone, unless it has a field that must be filled in. */
export const CONFIRMATION_FORM = {
  type: "object",
  properties: { confirm: { type: "boolean", title: "Yes, go ahead" } },
  required: ["confirm"],
} as const;

/** Returns once the user has confirmed the call, or if it needs no confirmation. Else it throws. */
export async function confirm(call: CheckedCall): Promise<void> {
  const { request, tool } = call;
  const { name, confirmOptional } = tool.definition;
  const { asking, cancellation } = request.client;
  if (!tool.definition.confirm || call.confirmed || (confirmOptional && !asking)) return;

  let answer = await takeAnswer(call);
  if (!answer) {
    const message = await request.engine.inFlight.run(
      { timeoutMs: tool.timeoutMs, cancellation },
      async (execution) => tool.definition.confirm!(call.input, contextFor(request, execution)),
    );
    if (!message) return;
    if (!asking) {
      const reason = `${name} needs the user's confirmation, and this client has not offered a way to ask for it (MCP elicitation). Nothing was done. The user can do it from a client that has one.`;
      throw new Refusal("unconfirmed", reason);
    }
    answer = await ask(call, asking, {
      message: shortText(message),
      requestedSchema: CONFIRMATION_FORM,
    });
  }
  if (!answer || answer.action === "cancel") {
    const reason =
      "The user did not confirm: the question got no answer. They may have closed it, or never seen it if this client runs unattended. Nothing was done.";
    throw new Refusal("declined", reason);
  }
  if (answer.action !== "accept" || answer.content?.confirm !== true) {
    throw new Refusal("declined", "The user did not confirm. Nothing was done.");
  }
  call.confirmed = true;
}

// In the modern era the answer comes with another request, perhaps to another replica. A record in
// the user's scope binds the question to the tool, its arguments and its key.
function subjectOf({ tool, args, sentKey = "" }: CheckedCall): string {
  return `${tool.definition.name} ${fingerprint(args)} ${fingerprint(sentKey)}`;
}

async function ask(
  call: CheckedCall,
  asking: Asking,
  question: Question,
): Promise<Answer | undefined> {
  if (asking.ask) return asking.ask(question);
  const state = randomId();
  await call.request.scope.commit([], [put(`confirm:${state}`, subjectOf(call), ANSWER_WITHIN_MS)]);
  throw new QuestionPending("confirm", question, state);
}

/** The answer that this request brings. Deleting the question's record makes it count once. */
async function takeAnswer(call: CheckedCall): Promise<Answer | undefined> {
  const { scope, client } = call.request;
  const { state = "", answer } = client.asking?.answered ?? {};
  if (!mayBeId(state)) return undefined;
  const key = `confirm:${state}`;
  const asked = await scope.get<string>(key);
  if (asked?.value !== subjectOf(call)) return undefined;
  return (await scope.commit([{ key, version: asked.version }], [{ key }])) ? answer : undefined;
}
