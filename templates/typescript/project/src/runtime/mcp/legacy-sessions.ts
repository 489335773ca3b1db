// A legacy client declares its capabilities once, and sends answers and cancels as requests of their
// own, which any replica may get. The session id carries the first, and the store the other two.
import type { ClientCapabilities } from "@modelcontextprotocol/server";
import { ANSWER_WITHIN_MS } from "../engine/client.js";
import { digest, mayBeId, randomId } from "../store/ids.js";
import { put, type Scope } from "../store/scope.js";
import { sleep } from "../store/time.js";
import type { Message, RequestId } from "./messages.js";
import { hasForms } from "./peer.js";

const ANSWER_POLL_MS = 200;
/** Only a call that lasts this long ever looks in the store for a cancel. */
const CANCEL_POLL_MS = 500;
/** How long an answer or a cancel waits in the store for the replica that it is meant for. */
const DELIVER_WITHIN_MS = 60_000;

/** It needs no signature: all that it can claim is what its own client can do. */
export function newSessionId(capabilities?: ClientCapabilities): string {
  return `${hasForms(capabilities) ? "forms" : "plain"}.${randomId()}`;
}

export function capabilitiesOf(sessionId: string): ClientCapabilities {
  return sessionId.startsWith("forms.") ? { elicitation: { form: {} } } : {};
}

/** Sends a request to the client, and waits for its result. Undefined if none comes. */
export async function askClient(
  scope: Scope,
  send: (id: string) => void,
  giveUp: () => boolean,
): Promise<unknown> {
  const id = randomId();
  const key = `ask:${id}`;
  await scope.commit([], [put(key, {}, ANSWER_WITHIN_MS)]);
  send(id);
  while (!giveUp()) {
    await sleep(ANSWER_POLL_MS);
    // An outage of the store must not lose a question that the user is still looking at.
    const found = await scope.get<Message>(key).catch(() => ({ value: {} as Message }));
    if (!found || "result" in found.value) return found?.value.result ?? undefined;
  }
  return undefined;
}

/** Takes a client's response to `askClient`. Only the first to an open question counts. */
export async function takeAnswer(scope: Scope, { id, result = null }: Message): Promise<void> {
  if (typeof id !== "string" || !mayBeId(id)) return;
  const key = `ask:${id}`;
  const open = await scope.get<Message>(key);
  if (!open || "result" in open.value) return;
  await scope.commit([{ key, version: open.version }], [put(key, { result }, DELIVER_WITHIN_MS)]);
}

/** A legacy request that this replica is answering. */
export class OpenRequest {
  isCancelled = false;
  #controller?: AbortController;

  constructor(
    readonly scope: Scope,
    readonly sessionId: string,
    readonly id: RequestId,
    readonly beganAt: number,
  ) {}

  /** Made on first use, since it is costly and most tools never look at it. */
  get signal(): AbortSignal {
    this.#controller ??= new AbortController();
    if (this.isCancelled) this.#controller.abort();
    return this.#controller.signal;
  }

  cancel(): void {
    this.isCancelled = true;
    this.#controller?.abort();
  }
}

/** Carries `notifications/cancelled` to the replica that runs the request. It stays in one scope. */
export class Cancellations {
  readonly #pollingFor = new Map<OpenRequest, ReturnType<typeof setInterval>>();

  async cancel(scope: Scope, sessionId: string, id: RequestId): Promise<void> {
    const here = [...this.#pollingFor.keys()].findLast(
      (open) => open.id === id && open.sessionId === sessionId && open.scope.id === scope.id,
    );
    if (here) here.cancel();
    else await scope.commit([], [put(keyOf(sessionId, id), Date.now(), DELIVER_WITHIN_MS)]);
  }

  /** From the request's start, because a tool may first look at its signal after a slow step. */
  watch(request: OpenRequest): void {
    const polling = setInterval(async () => {
      const { scope, sessionId, id, beganAt, isCancelled } = request;
      if (isCancelled) return;
      const cancel = await scope.get<number>(keyOf(sessionId, id)).catch(() => undefined);
      // Without a session, ids repeat, and an earlier cancel was meant for another request.
      if (cancel && (sessionId || cancel.value >= beganAt)) request.cancel();
    }, CANCEL_POLL_MS);
    this.#pollingFor.set(request, polling);
  }

  unwatch(request: OpenRequest): void {
    clearInterval(this.#pollingFor.get(request));
    this.#pollingFor.delete(request);
  }
}

function keyOf(sessionId: string, id: RequestId): string {
  return `cancel:${digest(JSON.stringify([sessionId, id]))}`;
}
