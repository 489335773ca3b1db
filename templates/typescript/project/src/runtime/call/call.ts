import { randomUUID } from "node:crypto";
import type { ServerContext } from "@modelcontextprotocol/server";
import type { Auth } from "../api/context.js";
import type { App } from "../app.js";
import { OutcomeUnknown, Refusal, ToolError } from "../errors.js";
import { stackOf } from "../log.js";
import { Space } from "../store/space.js";
import { StoreUnavailable } from "../store/store.js";

export interface Caller {
  user: string;
  auth: Auth;
  /** Over stdio: whoever starts the process holds every scope. */
  trusted?: boolean;
}

export function localCaller(trusted: boolean, user: string = "local"): Caller {
  return { user, auth: { subject: user, scopes: [], claims: {} }, trusted };
}

export function holdsScopes({ trusted, auth }: Caller, scopes: string[] = []): boolean {
  return trusted === true || scopes.every((scope) => auth.scopes.includes(scope));
}

/** What a transport knows about one request. */
export interface Exchange {
  caller: Caller;
  /** Aborts when the client cancels or goes away. */
  signal?: () => AbortSignal;
  traceparent?: unknown;
  /** Absent for requests that need nothing from the SDK: no progress, task or question. */
  mcp?: ServerContext;
  /** Whether the client can put a question to its user. */
  canAsk?: boolean;
}

/** One call of a tool, resource or prompt, from its admission to its line in the log. */
export class Call {
  outcome = "ok";
  readonly #startedAt = performance.now();
  #space?: Space;
  #failure?: { error_id?: string; error: string };

  constructor(
    readonly app: App,
    readonly exchange: Exchange,
    readonly subject: Record<string, string>,
  ) {}

  get space(): Space {
    return (this.#space ??= new Space(this.app.store, this.exchange.caller.user));
  }

  get logFields(): Record<string, unknown> {
    const { caller, traceparent } = this.exchange;
    const trace = typeof traceparent === "string" && /^\w\w-([\da-f]{32})-/.exec(traceparent);
    return { ...this.subject, user: caller.user, trace_id: trace ? trace[1] : undefined };
  }

  /** Authorises and rate-limits. `ownLimit` replaces the user's general allowance. */
  async admit(scopes?: string[], ownLimit?: number): Promise<void> {
    if (!holdsScopes(this.exchange.caller, scopes)) {
      throw new Refusal("forbidden", `This needs a token with the scopes: ${scopes?.join(" ")}.`);
    }
    const counter = ownLimit ? `rate:${this.subject.tool}` : "rate";
    const limit = ownLimit ?? this.app.settings.MCP_RATE_LIMIT;
    if (limit > 0) await this.app.rateLimiter.spend(this.space, counter, limit);
  }

  /** What the client may know of an error. Of an unexpected one, that is only an id for the log. */
  explain(error: unknown): Refusal {
    const refusal = this.#translate(error);
    this.outcome = refusal.outcome;
    return refusal;
  }

  #translate(error: unknown): Refusal {
    if (error instanceof Refusal) return error;
    if (error instanceof ToolError)
      return new Refusal("tool_error", error.message, error.retryAfterSeconds);
    if (error instanceof OutcomeUnknown) return new Refusal("outcome_unknown", error.message);
    if (error instanceof StoreUnavailable) {
      this.#failure = { error: error.message };
      const message = "The server's store is unavailable. Retry this call unchanged in a moment.";
      return new Refusal("unavailable", message, 1);
    }
    const id = randomUUID();
    this.#failure = { error_id: id, error: stackOf(error) };
    return new Refusal("error", `Internal error ${id}. The server's log has the details.`);
  }

  /** One line, without arguments or tokens. */
  log(message: string = "call"): void {
    const fields = this.logFields;
    fields.outcome = this.outcome;
    fields.duration_ms = Math.round((performance.now() - this.#startedAt) * 10) / 10;
    if (this.#failure) this.app.log.error({ ...fields, ...this.#failure }, message);
    else this.app.log.info(fields, message);
  }
}
