import { setTimeout as sleep } from "node:timers/promises";
import type { CallToolResult } from "@modelcontextprotocol/server";
import { Refusal, ToolError } from "../errors.js";
import { newVersion, put, type Check } from "../store/space.js";
import { Claim, NotSavedYet, outcomeUnknown, runClaimed, writeFailure } from "./attempt.js";
import { confirm } from "./confirm.js";
import type { Answer, ToolCall } from "./pipeline.js";

export const KEPT_MS = 24 * 3600_000;
/** How long a second call waits for the first. */
const WAIT_MS = 5000;

/** What a key has been used for. With neither `result` nor `task`, the call has not ended. */
export interface KeyRecord {
  fingerprint: string;
  at: number;
  result?: CallToolResult;
  task?: string;
}

export function keyReused(): Refusal {
  const message =
    "This idempotency_key was used with other arguments. Use a new key for a new operation.";
  return new Refusal("key_reused", message);
}

/** A deployment switched `longRunning`, so the first call's answer no longer fits the tool. */
export function toolChanged(): Refusal {
  return outcomeUnknown("The tool has changed since the first call with this key.");
}

export function asReplay(result: CallToolResult, at: number): CallToolResult {
  const firstCalledAt = new Date(at).toISOString();
  const text = `Replay of the call with this idempotency_key from ${firstCalledAt}. Nothing was done again.`;
  return {
    ...result,
    content: [...result.content, { type: "text", text }],
    _meta: { ...result._meta, "idempotency/replay": { firstCalledAt } },
  };
}

/** Runs a `write` or `rerunnable` call, or answers from the record that its key already has. */
export async function runOnce(toolCall: ToolCall): Promise<Answer> {
  const { call, tool, key, fingerprint } = toolCall;
  const recordKey = `call:${key}`;
  const leaseKey = `lease:${key}`;
  const giveUpAt = Date.now() + WAIT_MS;

  for (let round = 0; ; round++) {
    // Most keys are new, so try the claim first. Only a question or refusal waits for a look.
    const look = round > 0 || tool.definition.confirm || toolCall.invalid;
    const found = look ? await call.space.get<KeyRecord>(recordKey) : undefined;

    if (found) {
      const { result, at, task } = found.value;
      if (found.value.fingerprint !== fingerprint) throw keyReused();
      if (task) throw toolChanged();
      if (result) {
        call.outcome = "replayed";
        return asReplay(result, at);
      }
      if (await call.space.get(leaseKey)) {
        if (Date.now() > giveUpAt) {
          const message =
            "The first call with this idempotency_key is still running. Retry with the same key.";
          throw new Refusal("in_progress", message, 1);
        }
        await sleep(Math.min(5 * 2 ** round, 200));
        continue;
      }
      if (tool.definition.effect === "write") {
        // It may have ended between the two reads. If not, leave it: a late result can still land.
        if ((await call.space.get(recordKey))?.version !== found.version) continue;
        throw outcomeUnknown("The first call with this key left no result.");
      }
    }

    if (toolCall.invalid) throw toolCall.invalid;
    const question = await confirm(toolCall);
    if (question) return question;
    const checks: Check[] = [{ key: recordKey, version: found?.version }, { key: leaseKey }];
    const result = await claimAndRun(toolCall, recordKey, leaseKey, found ? checks : [checks[0]!]);
    if (result) return result;
  }
}

/** Undefined if another call got the claim. */
async function claimAndRun(
  toolCall: ToolCall,
  recordKey: string,
  leaseKey: string,
  checks: Check[],
): Promise<CallToolResult | undefined> {
  const { call, tool, key, progress } = toolCall;
  const { work } = call.app;
  const record: KeyRecord = { fingerprint: toolCall.fingerprint!, at: Date.now() };
  const claim = new Claim(call, { key: recordKey, version: newVersion() }, leaseKey);
  const forget = [{ key: recordKey }];

  const run = work.begin(tool.timeoutMs, tool.definition.effect === "write");
  run.follows = call.exchange.signal;
  try {
    const writes = [put(recordKey, record, KEPT_MS), claim.lease];
    const claimed = await call.space.commit(checks, writes, claim.fence.version).catch((error) => {
      // It may have landed, and would then look like an unknown outcome although nothing ran.
      work.undo(() => call.space.commit([claim.fence], [...forget, { key: leaseKey }]));
      throw error;
    });
    if (!claimed) return undefined;

    const abilities = { idempotencyKey: key, progress: progress?.report };
    return await runClaimed(toolCall, run, claim, abilities, (result) =>
      put(recordKey, { ...record, result }, KEPT_MS),
    ).catch(async (error: unknown) => {
      if (error instanceof NotSavedYet) throw error;
      // A write's record without a lease is what "outcome unknown" looks like in the store.
      const nothingHappened = !run.isWrite || error instanceof ToolError;
      await claim.release(nothingHappened ? forget : []).catch(() => {});
      throw run.isWrite ? writeFailure(call, error) : error;
    });
  } finally {
    run.end();
  }
}
