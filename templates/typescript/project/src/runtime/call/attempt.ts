import type { CallToolResult } from "@modelcontextprotocol/server";
import { MidwayError, OutcomeUnknown, Refusal, ToolError } from "../errors.js";
import { deferredRecords, type Records } from "../store/records.js";
import { put, type Check, type Write } from "../store/space.js";
import { StoreUnavailable } from "../store/store.js";
import { untilCommitted } from "../store/transaction.js";
import type { Call } from "./call.js";
import { CallContext, type Abilities } from "./context.js";
import type { ToolCall } from "./pipeline.js";
import { errorResult, toResult } from "./results.js";
import { Stopped, type Run } from "./work.js";

/**
 * One attempt's hold on a record. The lease is a second, expiring key that shows that the attempt
 * is alive. The record's version is the fence: whoever takes over changes it, and from then on
 * nothing that the old attempt commits can land.
 */
export class Claim {
  /** What the lease tells other replicas. */
  note: unknown = {};

  constructor(
    private readonly call: Call,
    readonly fence: Required<Check>,
    readonly leaseKey: string,
  ) {}

  get lease(): Write {
    return put(this.leaseKey, this.note, this.call.app.settings.MCP_LEASE_SECONDS * 1000);
  }

  async renew(run: Run): Promise<void> {
    // If the store is down the lease may lapse, which the fence makes safe.
    const held = await this.call.space.commit([this.fence], [this.lease]).catch(() => true);
    if (!held && !run.isWrite) run.stop("taken_over");
  }

  /** Ends the hold, with these writes. If the store is down, that happens once it is back. */
  release(writes: Write[], checks: Check[] = [this.fence]): Promise<boolean> {
    const { app, space } = this.call;
    return app.work.persist(() => space.commit(checks, [...writes, { key: this.leaseKey }]));
  }
}

/** The body is done, and its result is on its way to a store that is down. */
export class NotSavedYet extends StoreUnavailable {}

export function outcomeUnknown(cause: string): Refusal {
  const advice =
    "The outcome is unknown: the operation may or may not have been carried out. Check before you try again with a new idempotency_key.";
  return new Refusal("outcome_unknown", `${advice} ${cause}`);
}

/** What a begun write's failure means: only a ToolError says that nothing happened. */
export function writeFailure(call: Call, error: unknown): unknown {
  if (error instanceof ToolError) return error;
  const { message } = call.explain(error);
  return outcomeUnknown(error instanceof StoreUnavailable ? "The store was unavailable." : message);
}

async function body(
  { call, tool, input }: ToolCall,
  run: Run,
  abilities: Abilities,
  records?: Records,
): Promise<unknown> {
  try {
    return await tool.definition.run(input, new CallContext(call, run, abilities, records));
  } catch (error) {
    // Libraries wrap an abort in errors of their own.
    const deliberate = error instanceof ToolError || error instanceof OutcomeUnknown;
    throw deliberate ? error : (run.stopped ?? error);
  }
}

/** For `read` and `idempotent` tools, which need no record. */
export async function runUnkeyed(toolCall: ToolCall): Promise<CallToolResult> {
  const { call, tool, progress } = toolCall;
  const run = call.app.work.begin(tool.timeoutMs);
  run.follows = call.exchange.signal;
  try {
    const returned = body(toolCall, run, { progress: progress?.report });
    return await run.watch(
      returned.then((value) => toResult(tool.definition, value, call.app.settings)),
    );
  } finally {
    run.end();
  }
}

/**
 * Runs the body under a claim, and commits `record(result)` before it returns. When it throws, the
 * claim is still held, unless the error is NotSavedYet.
 */
export async function runClaimed(
  toolCall: ToolCall,
  run: Run,
  claim: Claim,
  abilities: Abilities,
  record: (result: CallToolResult) => Write,
): Promise<CallToolResult> {
  const { call, tool } = toolCall;
  const { settings } = call.app;

  /** A body that was told to stop may return half of its work, which must not be kept. */
  async function completeResult(records?: Records): Promise<CallToolResult> {
    const returned = await body(toolCall, run, abilities, records);
    run.throwIfStopped();
    return toResult(tool.definition, returned, settings);
  }

  async function transactional(): Promise<CallToolResult> {
    let result!: CallToolResult;
    await untilCommitted(call.space, run, async (tx) => {
      result = await completeResult(deferredRecords(tx));
      if (await tx.commit([claim.fence], [record(result), { key: claim.leaseKey }])) return true;
      await claim.renew(run); // tells a takeover from a conflict
      return false;
    });
    return result;
  }

  async function direct(): Promise<CallToolResult> {
    const result = run.isWrite
      ? await resultOfWrite(toolCall, body(toolCall, run, abilities))
      : await completeResult();
    // No other attempt ever runs a write task, so a late result replaces "outcome unknown".
    const checks = run.isWrite && tool.definition.longRunning ? [] : [claim.fence];
    const saved = await claim.release([record(result)], checks).catch((error: Error) => {
      throw new NotSavedYet(error.message);
    });
    if (!saved && !run.isWrite) throw run.stopped ?? new Stopped("taken_over");
    return result;
  }

  const renewing = setInterval(
    () => void claim.renew(run),
    (settings.MCP_LEASE_SECONDS * 1000) / 3,
  );
  try {
    return await run.watch(tool.definition.effect === "rerunnable" ? transactional() : direct());
  } finally {
    clearInterval(renewing);
  }
}

/** Errors that the runtime raises once a write has begun are its result: it must not run again. */
async function resultOfWrite(toolCall: ToolCall, work: Promise<unknown>): Promise<CallToolResult> {
  const { call, tool } = toolCall;
  let returned: unknown;
  try {
    returned = await work;
  } catch (error) {
    if (error instanceof MidwayError) return errorResult(call.explain(error));
    throw error;
  }
  return toResult(tool.definition, returned, call.app.settings).catch((error: unknown) => {
    const { outcome, message } = call.explain(error);
    const done = "The operation was carried out, so do not repeat it, but its result was lost.";
    return errorResult(new Refusal(outcome, `${done} ${message}`));
  });
}
