import { INTERNAL_ERROR, INVALID_PARAMS, ProtocolError } from "@modelcontextprotocol/server";
import type { Context } from "../api/context.js";
import type { App } from "../app.js";
import { clip } from "../limits.js";
import { Call, type Exchange } from "./call.js";
import { CallContext } from "./context.js";
import { cleanText } from "./results.js";

const TIMEOUT_MS = 55_000;

/**
 * Gives a resource, prompt or completion what a tool gets: scopes, the rate limit, a deadline,
 * masked errors and a log line. They have no `isError`, so a failure is a protocol error.
 */
export async function guarded<T>(
  app: App,
  exchange: Exchange,
  subject: Record<string, string>,
  scopes: string[] | undefined,
  body: (ctx: Context) => Promise<T>,
): Promise<T> {
  const call = new Call(app, exchange, subject);
  try {
    await call.admit(scopes);
    const run = app.work.begin(TIMEOUT_MS);
    run.follows = exchange.signal;
    try {
      return await run.watch(body(new CallContext(call, run)));
    } catch (error) {
      throw run.stopped ?? error;
    } finally {
      run.end();
    }
  } catch (error) {
    const { outcome, message, retryAfterSeconds } = call.explain(error);
    const code =
      outcome === "invalid" || outcome === "tool_error" ? INVALID_PARAMS : INTERNAL_ERROR;
    const data = retryAfterSeconds ? { retryAfterSeconds } : undefined;
    throw new ProtocolError(code, cleanText(clip(message)), data);
  } finally {
    call.log();
  }
}
