import { OutcomeUnknown, ToolError } from "../api/errors.js";
import type { ItemKind } from "../api/server.js";
import { Scope } from "../store/scope.js";
import { StoreFull, StoreUnavailable } from "../store/store.js";
import type { Caller, Client } from "./client.js";
import type { Engine } from "./engine.js";
import { Refusal, type Outcome } from "./refusal.js";
import { stackOf } from "./text.js";

/** A "method" is a request that runs no item: a list, or a look at a task. */
export type RequestKind = ItemKind | "completion" | "method";

/** One request of a known user, from its admission to its line in the log. */
export class UserRequest {
  outcome: Outcome = "ok";
  /** Why it has no result, once it has failed. */
  refusal?: Refusal;
  /** The task that it started or found. */
  taskId?: string;
  /** What the model must be told beside the result. It is added when sending, and never stored. */
  notice?: string;
  /** If the result is that of an earlier call with the same key: when that call was made. */
  firstCalledAt?: string;
  readonly #startedAt = performance.now();
  #scope?: Scope;
  #failure?: { error_id?: string; error: string };

  constructor(
    readonly engine: Engine,
    readonly caller: Caller,
    readonly client: Client,
    readonly kind: RequestKind,
    readonly name: string,
  ) {}

  /** The caller's records. */
  get scope(): Scope {
    return (this.#scope ??= new Scope(this.engine.store, this.caller.user));
  }

  /** Whether it met an error that the operator should see. */
  get hasFailure(): boolean {
    return this.#failure !== undefined;
  }

  get logFields(): Record<string, unknown> {
    const { traceparent } = this.client;
    const trace = typeof traceparent === "string" && /^\w\w-([\da-f]{32})-/.exec(traceparent);
    return {
      [this.kind]: this.name,
      task: this.taskId,
      user: this.caller.user,
      trace_id: trace ? trace[1] : undefined,
    };
  }

  /** What the client may know of an error. Of an unexpected one, that is only an id for the log. */
  explain(error: unknown): Refusal {
    const refusal = this.#mask(error);
    this.outcome = refusal.outcome;
    return refusal;
  }

  #mask(error: unknown): Refusal {
    if (error instanceof Refusal) return error;
    if (error instanceof ToolError) {
      return new Refusal("tool_error", error.message, error.retryAfterSeconds);
    }
    if (error instanceof OutcomeUnknown) return new Refusal("outcome_unknown", error.message);
    if (error instanceof StoreUnavailable) {
      this.#failure = { error: error.message };
      const full = "The server's store is full. A retry will fail until its operator makes room.";
      const down = "The server's store is unavailable. Retry this call unchanged in a moment.";
      return error instanceof StoreFull
        ? new Refusal("unavailable", full)
        : new Refusal("unavailable", down, 1);
    }
    const id = crypto.randomUUID();
    const { settings, log } = this.engine;
    const stack = stackOf(error);
    this.#failure = { error_id: id, error: stack };
    const shown = settings.MCP_SHOW_ERRORS ? ` ${log.hideSecrets(stack)}` : "";
    return new Refusal("error", `Internal error ${id}. The server's log has the details.${shown}`);
  }

  /** One line, without arguments or tokens. */
  log(message: string = "call"): void {
    const fields = this.logFields;
    fields.outcome = this.outcome;
    fields.duration_ms = Math.round((performance.now() - this.#startedAt) * 10) / 10;
    if (this.#failure) this.engine.log.error({ ...fields, ...this.#failure }, message);
    else this.engine.log.info(fields, message);
  }
}
