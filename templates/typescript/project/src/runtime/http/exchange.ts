import { CLIENT_CAPABILITIES_META_KEY } from "@modelcontextprotocol/server";
import type { Question } from "../engine/client.js";
import type { Engine } from "../engine/engine.js";
import { askClient, capabilitiesOf, type Cancellations } from "../mcp/legacy-sessions.js";
import type { Message } from "../mcp/messages.js";
import type { Era, Peer } from "../mcp/peer.js";
import { Scope } from "../store/scope.js";
import { insufficientScope, type HttpCaller } from "./auth.js";
import type { Responder } from "./responder.js";

const CREDENTIAL_HEADERS = ["authorization", "proxy-authorization", "cookie"];

export interface ExchangeParts {
  engine: Engine;
  cancellations: Cancellations;
  resourceMetadataUrl?: string;
}

/** One POST of a known caller. It gives each message in it a Peer, on the direct and the SDK's path. */
export class Exchange {
  readonly sessionId: string;
  /** The client has cancelled it, and wants no response. */
  cancelled = false;
  readonly #beganAt = Date.now();
  readonly #unwatch: (() => void)[] = [];
  #ended = false;

  constructor(
    private readonly parts: ExchangeParts,
    readonly request: Request,
    readonly caller: HttpCaller,
    readonly responder: Responder,
  ) {
    this.sessionId = request.headers.get("mcp-session-id") ?? "";
  }

  readonly headers = (): Headers => {
    const headers = new Headers(this.request.headers);
    for (const name of [...CREDENTIAL_HEADERS, ...(this.caller.secretHeaders ?? [])])
      headers.delete(name);
    return headers;
  };

  peerFor({ id, params }: Message, era: Era): Peer {
    const { request, responder, caller, headers } = this;
    const canStream = responder.accepted.stream;
    // Each era has its own way to cancel. In the legacy one, a dropped connection is not it.
    let signal: AbortSignal | undefined;
    const cancellation = (): AbortSignal =>
      (signal ??= era === "modern" ? request.signal : this.#watch(id!));
    return {
      caller,
      era,
      headers,
      cancellation,
      traceparent: request.headers.get("traceparent"),
      capabilities:
        era === "modern"
          ? params?._meta?.[CLIENT_CAPABILITIES_META_KEY]
          : capabilitiesOf(this.sessionId),
      challenge: (scopes) =>
        responder.replace(insufficientScope(scopes, this.parts.resourceMetadataUrl)),
      notify: canStream
        ? (method, params) => responder.send({ jsonrpc: "2.0", method, params })
        : undefined,
      elicit: canStream ? (question) => this.#elicit(question, cancellation()) : undefined,
    };
  }

  end(): void {
    this.#ended = true;
    for (const unwatch of this.#unwatch) unwatch();
  }

  get #scope(): Scope {
    return new Scope(this.parts.engine.store, this.caller.user);
  }

  #watch(id: string | number): AbortSignal {
    const controller = new AbortController();
    if (this.#ended) return controller.signal;
    controller.signal.addEventListener("abort", () => (this.cancelled = true));
    this.#unwatch.push(
      this.parts.cancellations.watch(this.#scope, this.sessionId, id, controller, this.#beganAt),
    );
    return controller.signal;
  }

  #elicit(params: Question, cancellation: AbortSignal): Promise<unknown> {
    const { inFlight } = this.parts.engine;
    return askClient(
      this.#scope,
      (id) => this.responder.send({ jsonrpc: "2.0", id, method: "elicitation/create", params }),
      () => cancellation.aborted || this.request.signal.aborted || inFlight.closing,
    );
  }
}
