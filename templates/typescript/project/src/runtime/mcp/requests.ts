// How a protocol method enters the engine, and how the engine's refusals become protocol errors.
import { INTERNAL_ERROR, INVALID_PARAMS, ProtocolError } from "@modelcontextprotocol/server";
import type { ItemDefinition } from "../api/item.js";
import type { ItemKind } from "../api/server.js";
import type { Engine } from "../engine/engine.js";
import { visibleOf } from "../engine/items.js";
import { MissingScopes, Refusal } from "../engine/refusal.js";
import { UserRequest, type RequestKind } from "../engine/request.js";
import { serve, type Admission } from "../engine/serve.js";
import { shortText } from "../engine/text.js";
import { clientOf, type CommonParams, type Peer } from "./peer.js";

/** One request, as the handler of its method gets it. */
export interface Incoming<Params = unknown> {
  engine: Engine;
  peer: Peer;
  method: string;
  params: Params & CommonParams;
}

/** Gives the request's result, or throws a ProtocolError. */
export type Method<Params = any> = (incoming: Incoming<Params>) => Promise<object>;

export function requestFor(
  { engine, peer, params }: Incoming,
  kind: RequestKind,
  name: string,
): UserRequest {
  return new UserRequest(engine, peer.caller, clientOf(peer, params), kind, name);
}

/** Serves a request whose result has no `isError`, so that a failure is a protocol error. */
export async function serveOrThrow<Result extends object>(
  { peer }: Incoming,
  request: UserRequest,
  admission: Admission,
  step: () => Promise<Result>,
): Promise<Result> {
  const result = await serve(request, admission, step);
  if (!("isError" in result)) return result as Result;
  const { refusal = new Refusal("tool_error", "The request was refused.") } = request;
  if (refusal instanceof MissingScopes) peer.challenge?.(refusal.scopes);
  const { outcome, message, retryAfterSeconds } = refusal;
  const isCallersError = ["invalid", "not_found", "tool_error"].includes(outcome);
  const data = retryAfterSeconds ? { retryAfterSeconds } : undefined;
  throw new ProtocolError(
    isCallersError ? INVALID_PARAMS : INTERNAL_ERROR,
    shortText(message),
    data,
  );
}

/** Serves a request that runs no item: a list, or a look at a task. */
export function serveMethod<Result extends object>(
  incoming: Incoming,
  step: (request: UserRequest) => Promise<Result>,
  admission: Admission = {},
): Promise<Result> {
  const request = requestFor(incoming, "method", incoming.method);
  return serveOrThrow(incoming, request, admission, () => step(request));
}

/** The first of `candidates` that the caller may see. Hidden and unknown get the same error. */
export async function findItem<Item extends { definition: ItemDefinition }>(
  incoming: Incoming,
  kind: ItemKind,
  candidates: Item[],
  notFound: () => ProtocolError,
): Promise<Item> {
  const [item] = incoming.engine.server.visible
    ? await serveMethod(incoming, (request) => visibleOf(request, kind, candidates), {
        rateLimit: 0,
      })
    : candidates;
  if (item) return item;
  await serveMethod(incoming, async () => ({})); // A miss counts towards the rate limit too.
  throw notFound();
}

/** For a list that comes whole, and so never gives out a cursor. */
export function refuseCursor(cursor: unknown): void {
  if (cursor) throw invalidCursor();
}

export function invalidCursor(): Refusal {
  return new Refusal("invalid", "That cursor is not valid. Start again without one.");
}
