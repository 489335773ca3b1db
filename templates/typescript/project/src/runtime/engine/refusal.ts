import type { ToolResult } from "../api/content.js";
import { shortText } from "./text.js";

/** How a request ended, as the log and middleware see it. */
export type Outcome =
  | "ok"
  | "replayed"
  | "asked"
  | "tool_error"
  | "error"
  | "invalid"
  | "not_found"
  | "forbidden"
  | "rate_limited"
  | "unconfirmed"
  | "declined"
  | "key_reused"
  | "in_progress"
  | "outcome_unknown"
  | "bad_result"
  | "too_large"
  | "too_many_tasks"
  | "busy"
  | "unavailable"
  | "cancelled"
  | "timeout"
  | "shutdown"
  | "taken_over";

/** Why a request has no result, in words that the client may see. */
export class Refusal extends Error {
  constructor(
    readonly outcome: Outcome,
    message: string,
    /** Set when the very same call may work later. */
    readonly retryAfterSeconds?: number,
  ) {
    super(message);
  }
}

export class MissingScopes extends Refusal {
  constructor(readonly scopes: string[]) {
    super("forbidden", `This needs a token with the scopes: ${scopes.join(" ")}.`);
  }
}

/** In place of MissingScopes, whose challenge would send the user through a useless sign-in. */
export function scopesNotGranted(scopes: string[]): Refusal {
  return new Refusal(
    "forbidden",
    `This user lacks scopes that this needs: ${scopes.join(" ")}. Only whoever runs the server can grant them. Signing in again does not help.`,
  );
}

export function outcomeUnknown(cause: string): Refusal {
  const advice =
    "The outcome is unknown: the operation may or may not have been carried out. Check before you try again with a new idempotency_key.";
  return new Refusal("outcome_unknown", `${advice} ${cause}`);
}

export function errorResult({ message, retryAfterSeconds }: Refusal): ToolResult {
  return {
    isError: true,
    content: [{ type: "text", text: shortText(message) }],
    ...(retryAfterSeconds && { _meta: { "retry/afterSeconds": retryAfterSeconds } }),
  };
}
