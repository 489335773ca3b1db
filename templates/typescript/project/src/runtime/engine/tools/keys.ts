// The states of an idempotency key, and what a call does in each.
import type { ToolResult } from "../../api/content.js";
import { ToolError } from "../../api/errors.js";
import { put, type Found } from "../../store/scope.js";
import { sleep } from "../../store/time.js";
import { outcomeUnknown, Refusal } from "../refusal.js";
import { followTask, type TaskAnswer } from "../tasks/follow.js";
import { startTask } from "../tasks/launch.js";
import { NotSavedYet, runClaimed, writeFailure } from "./attempt.js";
import type { CheckedCall } from "./checked-call.js";
import { Claim } from "./claim.js";
import { confirm } from "./confirm.js";
import {
  isRetryOf,
  KEPT_MS,
  newKeyRecord,
  otherArguments,
  recordKeyOf,
  recordNameOf,
  type KeyRecord,
} from "./key-record.js";
import { markAsReplay } from "./notices.js";

/** How long a retry waits for a call with the same key that is still running. */
const WAIT_MS = 5000;

/** Runs a `write` or `rerunnable` call, or answers from the record that its key already has. */
export async function runOnce(call: CheckedCall): Promise<TaskAnswer> {
  const { request, tool } = call;
  const { longRunning = false, effect } = tool.definition;
  const name = await recordNameOf(call);
  const lookUp = (): Promise<Found<KeyRecord> | undefined> => request.scope.get(recordKeyOf(name));
  const giveUpAt = Date.now() + WAIT_MS;
  // Most keys are new, so an ordinary call saves a read: it tries to claim the key at once, and
  // reads the key's record only if the claim fails.
  const claimsFirst = !longRunning && !tool.definition.confirm && !call.invalid;

  for (let round = 0; ; round++) {
    const found = round === 0 && claimsFirst ? undefined : await lookUp();
    if (found) {
      const { result, task, at } = found.value;

      // The key was used with other arguments, or before the tool's `longRunning` changed.
      if (!isRetryOf(found.value, call)) throw otherArguments(found.value, call);
      if (longRunning !== (task !== undefined)) {
        throw outcomeUnknown("The tool has changed since the first call with this key.");
      }

      // Became a task, whose own states are in tasks/lifecycle.ts.
      if (task) return followTask(call, task);

      // Answered: replay the stored result.
      if (result) {
        markAsReplay(request, at);
        return result;
      }

      // Running: the first call is still renewing its lease, so wait for its result.
      if (await request.scope.get(`lease:${name}`)) {
        if (Date.now() > giveUpAt) throw stillRunning();
        await sleep(Math.min(5 * 2 ** round, 200));
        continue;
      }

      // Abandoned: there is no result and no lease. A write may have acted, so it never runs again.
      // Its record stays as it is, so that a first call that is only slow can still save its result.
      if (effect === "write") {
        // The first call may have ended between our reads of its record and of its lease.
        if ((await lookUp())?.version !== found.version) continue;
        throw outcomeUnknown("The first call with this key left no result.");
      }
    }

    // Unused, or abandoned by a rerunnable call.
    // Invalid arguments are refused only now, since a retry must replay even if they no longer pass.
    if (call.invalid) throw call.invalid;
    await confirm(call);
    const record = found ? { ...found.value, at: Date.now() } : await newKeyRecord(call, name);
    if (longRunning) {
      const started = await startTask(call, { name, record });
      if (started) return followTask(call, started.id, started);
    } else {
      const result = await claimAndRun(call, name, record, found?.version);
      if (result) return result;
    }
  }
}

function stillRunning(): Refusal {
  const message =
    "The first call with this idempotency_key is still running. Retry with the same key.";
  return new Refusal("in_progress", message, 1);
}

/** Undefined if another call got the claim. `abandoned` is the version of a record to take over. */
async function claimAndRun(
  call: CheckedCall,
  name: string,
  record: KeyRecord,
  abandoned?: string,
): Promise<ToolResult | undefined> {
  const { request, tool, progress } = call;
  const key = recordKeyOf(name);
  const claim = new Claim(request, key, `lease:${name}`);
  const checks = abandoned ? [{ key, version: abandoned }, { key: claim.leaseKey }] : [{ key }];
  const isWrite = tool.definition.effect === "write";
  const { cancellation } = request.client;

  const execution = request.engine.inFlight.begin({
    timeoutMs: tool.timeoutMs,
    isWrite,
    cancellation,
  });
  try {
    if (!(await claim.take(checks, [put(key, record, KEPT_MS)], { key }))) return undefined;
    return await runClaimed({
      call,
      execution,
      claim,
      parts: { idempotencyKey: record.forward ?? name, progress: progress?.report },
      save: (result) => put(key, { ...record, result }, KEPT_MS),
    }).catch(async (error: unknown) => {
      if (error instanceof NotSavedYet) throw error;
      // If the call may run again, delete the key's record. Otherwise delete only the lease, so
      // that a retry finds the key abandoned and is told that the outcome is unknown.
      const mayRunAgain = !isWrite || error instanceof ToolError;
      await claim.release(mayRunAgain ? [{ key }] : []).catch(() => {});
      throw isWrite ? writeFailure(request, error) : error;
    });
  } finally {
    execution.end();
  }
}
