import type { ToolResult } from "../api/content.js";
import { holdsScopes } from "./client.js";
import { withMiddleware } from "./middleware.js";
import { errorResult, MissingScopes, scopesNotGranted } from "./refusal.js";
import type { UserRequest } from "./request.js";

export interface Admission {
  scopes?: string[];
  /** Calls per minute, in place of the user's general allowance; 0 for no limit. */
  rateLimit?: number;
  /** For middleware to see. */
  args?: Record<string, unknown>;
}

/**
 * Every authenticated request goes through here, on every transport: middleware, the rate limit,
 * the scope check, `step` and the log line. It never throws. A failure gives an error result, which
 * hides the details of an unexpected error, and sets `request.refusal`.
 */
export async function serve<Result extends object>(
  request: UserRequest,
  admission: Admission,
  step: () => Promise<Result>,
): Promise<Result | ToolResult> {
  async function admitted(): Promise<Result | ToolResult> {
    try {
      await admit(request, admission);
      return await step();
    } catch (error) {
      return errorResult((request.refusal = request.explain(error)));
    }
  }
  const result = await withMiddleware(request, admission.args, admitted);
  // Clients list and poll all the time, which would drown the lines that matter.
  if (request.kind !== "method" || request.hasFailure) request.log();
  return result;
}

async function admit(request: UserRequest, { scopes, rateLimit }: Admission): Promise<void> {
  const { engine, caller, kind, name } = request;
  const limit = rateLimit ?? engine.settings.MCP_RATE_LIMIT;
  // The limit is there to stop a model's runaway loop. Over stdio (`trusted`) it covers only tools
  // and prompts, because a local client may read many resources at once.
  const isLimited = limit > 0 && (kind === "tool" || kind === "prompt" || !caller.trusted);
  if (isLimited && kind === "method") {
    engine.rateLimiter.spendHere(`methods of ${caller.user}`, methodLimit(limit));
  } else if (isLimited) {
    await engine.rateLimiter.spend(request.scope, rateLimit ? `rate:${name}` : "rate", limit);
  }
  if (holdsScopes(caller, scopes)) return;
  throw caller.hasFixedScopes ? scopesNotGranted(scopes!) : new MissingScopes(scopes!);
}

/** Lists and polls have an allowance of their own: enough to poll 20 tasks, and to connect. */
export function methodLimit(callLimit: number): number {
  return 2 * callLimit + 20;
}
