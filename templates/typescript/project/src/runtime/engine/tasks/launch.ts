import { randomId } from "../../store/ids.js";
import { put } from "../../store/scope.js";
import type { Check, Write } from "../../store/store.js";
import { callerOf } from "../client.js";
import { Refusal } from "../refusal.js";
import { UserRequest } from "../request.js";
import type { CheckedCall } from "../tools/checked-call.js";
import { Claim } from "../tools/claim.js";
import { KEPT_MS, recordKeyOf, type KeyRecord } from "../tools/key-record.js";
import { TaskAttempt } from "./attempt.js";
import { keysOf, putTask, type TaskRecord } from "./record.js";

/** The record that lists a user's recent tasks, for their cap. */
const RECENT = "tasks";

/** Records a new task and starts it here. Undefined if another call got in between: try again. */
export function startTask(
  call: CheckedCall,
  key?: { name: string; record: KeyRecord },
): Promise<TaskAttempt | undefined> {
  const { request, tool, args } = call;
  const id = randomId();
  const now = Date.now();
  const keyRecord = key && recordKeyOf(key.name);
  const task: TaskRecord = {
    status: "working",
    tool: tool.definition.name,
    args,
    auth: request.caller.auth,
    trusted: request.caller.trusted,
    scopes: tool.definition.scopes ?? [],
    key: key && (key.record.forward ?? key.name),
    keyRecord,
    isWrite: tool.definition.effect === "write",
    canAsk: request.client.asking !== undefined,
    attempts: 0,
    createdAt: now,
    updatedAt: now,
  };
  if (!keyRecord) return launch(call, id, task, []);
  const claimKey = put(keyRecord, { ...key.record, task: id }, KEPT_MS);
  return launch(call, id, task, [{ key: keyRecord }], [claimKey]);
}

/**
 * Commits the next attempt at a task, if `checks` hold, and starts it here. Undefined if they do
 * not, or if another replica launched a task of this user's at the same moment.
 */
export function launch(
  call: CheckedCall,
  id: string,
  before: TaskRecord,
  checks: Check[],
  writes: Write[] = [],
): Promise<TaskAttempt | undefined> {
  const { engine, caller, client, scope } = call.request;
  const task = { ...before, attempts: before.attempts + 1 };
  // The attempt outlives the request, and must not keep its connection in memory.
  const owner = callerOf(caller.user, task.auth, task.trusted);
  const { traceparent, headers } = client;
  const copied = headers?.();
  const detached = { traceparent, headers: copied && (() => copied) };
  const request = new UserRequest(engine, owner, detached, "tool", task.tool);
  request.taskId = id;
  const claim = new Claim(request, keysOf(id).record, keysOf(id).lease);

  return engine.queues.run(`launches of ${scope.id}`, async () => {
    const recent = await scope.get<string[]>(RECENT);
    const others = await withRoom(request, recent?.value.filter((other) => other !== id) ?? []);
    // The other half stays free for calls, such as those that cancel a task.
    if (engine.runningTasks.size >= engine.settings.MCP_MAX_CALLS / 2) {
      throw new Refusal("busy", "The server is running too many tasks. Retry in a moment.", 5);
    }
    const execution = engine.inFlight.begin({
      timeoutMs: call.tool.timeoutMs,
      isWrite: task.isWrite,
    });
    let claimed = false;
    try {
      claimed = await claim.take(
        [...checks, { key: RECENT, version: recent?.version }],
        [...writes, putTask(id, task), put(RECENT, [...others, id], KEPT_MS)],
        putTask(id, before),
      );
    } finally {
      if (!claimed) execution.end();
    }
    return claimed ? new TaskAttempt(id, task, { ...call, request }, execution, claim) : undefined;
  });
}

/** When the list is full, drops the tasks that ended or lapsed; refuses if that frees no place. */
async function withRoom({ engine, scope }: UserRequest, ids: string[]): Promise<string[]> {
  const max = engine.settings.MCP_MAX_TASKS;
  if (ids.length < max) return ids;
  const leases = await Promise.all(ids.map((id) => scope.get(keysOf(id).lease)));
  const live = ids.filter((_, index) => leases[index]);
  if (live.length < max) return live;
  const message = `You already have ${max} tasks running, which is the limit. Wait for one to end, or cancel one.`;
  throw new Refusal("too_many_tasks", message, 5);
}
