import { CLIENT_CAPABILITIES_META_KEY } from "@modelcontextprotocol/server";
import type { Question } from "../engine/client.js";
import type { Engine } from "../engine/engine.js";
import {
  askClient,
  capabilitiesOf,
  OpenRequest,
  type Cancellations,
} from "../mcp/legacy-sessions.js";
import type { Message, RequestId } from "../mcp/messages.js";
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
  readonly #beganAt = Date.now();
  readonly #watched: OpenRequest[] = [];
  #ended = false;

  constructor(
    private readonly parts: ExchangeParts,
    readonly request: Request,
    readonly caller: HttpCaller,
    readonly responder: Responder,
  ) {
    this.sessionId = request.headers.get("mcp-session-id") ?? "";
  }

  /** The client has cancelled it, and wants no response. */
  get cancelled(): boolean {
    return this.#watched.some((open) => open.isCancelled);
  }

  readonly headers = (): Headers => {
    const headers = new Headers(this.request.headers);
    for (const name of [...CREDENTIAL_HEADERS, ...(this.caller.secretHeaders ?? [])]) {
      headers.delete(name);
    }
    return headers;
  };

  peerFor({ id, params }: Message, era: Era): Peer {
    const { request, responder, caller, headers } = this;
    const canStream = responder.accepted.stream;
    // Each era has its own way to cancel. In the legacy one, a dropped connection is not it.
    const cancellable = era === "modern" ? request : this.#watch(id!);
    const cancellation = (): AbortSignal => cancellable.signal;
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
    for (const open of this.#watched) this.parts.cancellations.unwatch(open);
  }

  get #scope(): Scope {
    return new Scope(this.parts.engine.store, this.caller.user);
  }

  #watch(id: RequestId): OpenRequest {
    const open = new OpenRequest(this.#scope, this.sessionId, id, this.#beganAt);
    this.#watched.push(open);
    if (!this.#ended) this.parts.cancellations.watch(open);
    return open;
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
