import { inputRequired, type ClientCapabilities } from "@modelcontextprotocol/server";
import type { z } from "zod";
import type { Answer, Asking, Caller, Client, Question } from "../engine/client.js";
import { isObject } from "../store/json.js";

/** "modern" is revision 2026-07-28, which has no sessions. "legacy" is every revision before it. */
export type Era = "modern" | "legacy";

const TASKS_EXTENSION = "io.modelcontextprotocol/tasks";

/** The other end of one request, as its transport knows it. */
export interface Peer extends Pick<Client, "cancellation" | "headers" | "traceparent"> {
  caller: Caller;
  era: Era;
  capabilities?: ClientCapabilities;
  /** Absent if the reply cannot be a stream. */
  notify?(method: string, params: object): void;
  /** In the legacy era: sends `elicitation/create`, and gives its result or else undefined. */
  elicit?(question: Question): Promise<unknown>;
  /** Over HTTP: replaces the reply with the 403 that makes a client ask for more scopes. */
  challenge?(scopes: string[]): void;
}

/** The fields of a request's `params` that any method may have. */
export interface CommonParams {
  _meta?: { progressToken?: string | number; traceparent?: unknown };
  requestState?: unknown;
  inputResponses?: Record<string, unknown>;
}

/** An empty `elicitation` capability means form support. */
export function hasForms(capabilities?: ClientCapabilities): boolean {
  const elicitation = capabilities?.elicitation;
  return isObject(elicitation) && (elicitation.form !== undefined || elicitation.url === undefined);
}

function takesTasks({ era, capabilities }: Peer): boolean {
  return era === "modern" && capabilities?.extensions?.[TASKS_EXTENSION] !== undefined;
}

/** What the engine gets to know of a peer. */
export function clientOf(peer: Peer, params: CommonParams): Client {
  const { progressToken, traceparent = peer.traceparent } = params._meta ?? {};
  const wantsProgress = progressToken !== undefined && peer.notify;
  return {
    cancellation: peer.cancellation,
    headers: peer.headers,
    traceparent,
    takesTasks: takesTasks(peer),
    asking: hasForms(peer.capabilities) ? askingOf(peer, params) : undefined,
    sendProgress: wantsProgress
      ? (progress) => peer.notify!("notifications/progress", { progressToken, ...progress })
      : undefined,
  };
}

function askingOf(
  { era, elicit }: Peer,
  { requestState, inputResponses }: CommonParams,
): Asking | undefined {
  if (era === "legacy") return elicit && { ask: (question) => elicit(question).then(asAnswer) };
  // We ask one question at a time, so there is one answer.
  const answer = inputResponses && asAnswer(Object.values(inputResponses)[0]);
  return answer && typeof requestState === "string"
    ? { answered: { state: requestState, answer } }
    : {};
}

function asAnswer(given: unknown): Answer | undefined {
  if (!isObject(given)) return undefined;
  const { action, content } = given;
  if (action !== "accept" && action !== "decline" && action !== "cancel") return undefined;
  return { action, content: isObject(content) ? content : undefined };
}

export function questionOf(message: string, form: z.ZodObject): Question {
  const { requestedSchema } = inputRequired.elicit({ message, requestedSchema: form })
    .params as Question;
  return { message, requestedSchema };
}
