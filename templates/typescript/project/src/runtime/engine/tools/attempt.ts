// One run of a tool's body, and the commit of its result, for each effect.
import type { ToolResult } from "../../api/content.js";
import { MidwayError, ToolError } from "../../api/errors.js";
import { StoreUnavailable, type SqlSession, type Write } from "../../store/store.js";
import type { Transaction } from "../../store/transaction.js";
import { CONFLICT, untilNoConflict } from "../conflicts.js";
import { contextFor, type ToolParts } from "../context.js";
import { Stopped, type Execution } from "../execution.js";
import { causeOf } from "../in-flight.js";
import { noTransactionInTask, openSql } from "../own-sql.js";
import { deferredRecords, ImmediateRecords } from "../records.js";
import { errorResult, outcomeUnknown, Refusal } from "../refusal.js";
import type { UserRequest } from "../request.js";
import type { CheckedCall } from "./checked-call.js";
import type { Claim } from "./claim.js";
import { toResult } from "./results.js";

/** The tool has returned, but the store is down. Saving its result is retried in the background. */
export class NotSavedYet extends StoreUnavailable {}

export interface Attempt {
  call: CheckedCall;
  execution: Execution;
  claim: Claim;
  parts: ToolParts;
  /** Makes the store write that saves `result` in the key's or the task's record. */
  save(result: ToolResult): Write;
}

/** For `read` and `idempotent` tools, which have no idempotency key and save no result. */
export function runUnrecorded(call: CheckedCall): Promise<ToolResult> {
  const { request, tool, progress } = call;
  const options = { timeoutMs: tool.timeoutMs, cancellation: request.client.cancellation };
  return request.engine.inFlight.run(options, async (execution) => {
    const returned = await runBody(call, execution, { progress: progress?.report });
    return toResult(request, tool, returned);
  });
}

/**
 * Runs the body under a claim, and commits its result before it returns. When it throws, the claim
 * is still held, unless the error is NotSavedYet.
 */
export async function runClaimed(attempt: Attempt): Promise<ToolResult> {
  const { call, execution, claim } = attempt;
  const { effect } = call.tool.definition;
  const run = effect === "write" ? runWrite : effect === "rerunnable" ? runInTransaction : runTask;
  const renewing = setInterval(() => void claim.renew(execution), claim.leaseMs / 3);
  try {
    return await execution.watch(run(attempt));
  } finally {
    clearInterval(renewing);
  }
}

/** The error to report once a `write` has started: "outcome unknown", unless it is a ToolError. */
export function writeFailure(request: UserRequest, error: unknown): unknown {
  if (error instanceof ToolError) return error;
  const { message } = request.explain(error);
  return outcomeUnknown(error instanceof StoreUnavailable ? "The store was unavailable." : message);
}

async function runBody(
  { request, tool, input }: CheckedCall,
  execution: Execution,
  parts: ToolParts,
): Promise<unknown> {
  try {
    return await tool.definition.run(input, contextFor(request, execution, parts));
  } catch (error) {
    throw causeOf(error, execution);
  }
}

/** A body that was told to stop may return half of its work, which must not be kept. */
async function runToTheEnd({ call, execution }: Attempt, parts: ToolParts): Promise<ToolResult> {
  const returned = await runBody(call, execution, parts);
  execution.throwIfStopped();
  return toResult(call.request, call.tool, returned);
}

/** A `rerunnable` tool: its changes commit with its result, or it runs again. */
function runInTransaction(attempt: Attempt): Promise<ToolResult> {
  const { call, execution } = attempt;
  const { request, tool } = call;
  return untilNoConflict(request.scope, request.engine.queues, execution, async (tx) => {
    const own: OwnStatements = {
      open: tool.definition.longRunning
        ? noTransactionInTask
        : () => (own.session = openSql(request, execution, true)),
    };
    try {
      return await runAndCommit(attempt, tx, own);
    } finally {
      own.session?.end();
    }
  });
}

/** The transaction of `ctx.db()`, which exists once the body has asked for it. */
interface OwnStatements {
  open(): SqlSession;
  session?: SqlSession;
}

async function runAndCommit(
  attempt: Attempt,
  tx: Transaction,
  own: OwnStatements,
): Promise<ToolResult | typeof CONFLICT> {
  const { call, execution, claim, parts, save } = attempt;
  const records = deferredRecords(call.request, tx);
  let result: ToolResult;
  try {
    result = await runToTheEnd(attempt, { ...parts, records, sql: own.open });
  } catch (error) {
    if (error instanceof Stopped) throw error;
    if (own.session?.hasConflict) return CONFLICT;
    // A library may have wrapped the store's error in one of its own.
    if (own.session?.outage) throw own.session.outage;
    // If another call changed records between the tool's reads, that mix may have caused the error.
    // So report the error only if the reads were consistent, and otherwise run the tool again.
    if (error instanceof StoreUnavailable || (await tx.abandon())) throw error;
    return CONFLICT;
  }
  const writes = [save(result), { key: claim.leaseKey }];
  if (await tx.commit([claim.fence], writes, own.session)) return result;
  own.session?.end();
  // If the commit failed because another attempt took over, renewing finds that and stops this one.
  await claim.renew(execution);
  return CONFLICT;
}

/** A `write`: whatever it returns is kept, even after its deadline, since it never runs again. */
async function runWrite({ call, execution, claim, parts, save }: Attempt): Promise<ToolResult> {
  const { request, tool } = call;
  const records = new ImmediateRecords(request, execution);
  let result: ToolResult;
  try {
    const returned = await runBody(call, execution, { ...parts, records });
    result = await toResult(request, tool, returned);
  } catch (error) {
    // A ToolError normally frees the key for a retry. But if the tool has changed `ctx.store`, or
    // the runtime threw the error in mid-run, it may have acted: save the error as the key's result.
    const changed = error instanceof ToolError && records.changes > 0;
    if (!changed && !(error instanceof MidwayError)) throw error;
    const { outcome, message } = request.explain(error);
    const remark = changed
      ? " The call had already changed stored data, and that change stands."
      : "";
    result = errorResult(new Refusal(outcome, message + remark));
  }
  // A long-running write skips the fence. No other attempt ever runs it, so its late result may
  // safely replace the "outcome unknown" that a poll recorded when the lease lapsed.
  await saveResult(claim, save(result), tool.definition.longRunning ? [] : [claim.fence]);
  return result;
}

/** A long-running `read` or `idempotent` tool. */
async function runTask(attempt: Attempt): Promise<ToolResult> {
  const { execution, claim, parts, save } = attempt;
  const result = await runToTheEnd(attempt, parts);
  if (await saveResult(claim, save(result), [claim.fence])) return result;
  throw execution.stopped ?? new Stopped("taken_over");
}

function saveResult(claim: Claim, write: Write, checks: Claim["fence"][]): Promise<boolean> {
  return claim.release([write], checks).catch((error: Error) => {
    throw new NotSavedYet(error.message);
  });
}
