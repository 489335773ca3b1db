import { Claim } from "../call/attempt.js";
import { Call } from "../call/call.js";
import { KEPT_MS } from "../call/idempotency.js";
import type { ToolCall } from "../call/pipeline.js";
import { Refusal } from "../errors.js";
import { newVersion, put, type Check, type Write } from "../store/space.js";
import { Queues } from "../store/transaction.js";
import { keysOf, putTask, type TaskRecord } from "./record.js";
import { Worker } from "./worker.js";

/** The ids of a user's recent tasks. One key, since a commit cannot see keys that others add. */
const RUNNING = "tasks";
const launches = new Queues();

/**
 * Commits a new attempt at a task, if `checks` hold, and starts it here. Undefined if they do not,
 * or if another replica launched a task of this user's at the same moment.
 */
export function launch(
  id: string,
  before: TaskRecord,
  toolCall: ToolCall,
  checks: Check[],
  writes: Write[] = [],
): Promise<Worker | undefined> {
  const { app, exchange, space } = toolCall.call;
  const task = { ...before, attempts: before.attempts + 1 };
  // The work outlives the request, and must not keep it in memory.
  const caller = { user: exchange.caller.user, auth: task.auth };
  const subject = { tool: task.tool, task: id };
  const call = new Call(app, { caller, traceparent: exchange.traceparent }, subject);
  const keys = keysOf(id);
  const claim = new Claim(call, { key: keys.record, version: newVersion() }, keys.lease);

  return launches.run(space.scope, async () => {
    const running = await space.get<string[]>(RUNNING);
    const others = await withRoom(call, running?.value.filter((other) => other !== id) ?? []);
    // The other half stays free for calls, such as those that cancel a task.
    if (app.workers.size >= app.settings.MCP_MAX_CALLS / 2) {
      throw new Refusal("busy", "The server is running too many tasks. Retry in a moment.", 5);
    }
    const run = app.work.begin(toolCall.tool.timeoutMs, task.isWrite);
    try {
      const committed = await space.commit(
        [...checks, { key: RUNNING, version: running?.version }],
        [...writes, putTask(id, task), claim.lease, put(RUNNING, [...others, id], KEPT_MS)],
        claim.fence.version,
      );
      if (committed) return new Worker(id, task, { ...toolCall, call }, run, claim);
      run.end();
      return undefined;
    } catch (error) {
      // It may have landed. Nothing ran, and `attempts` as it was says so.
      const undo = [putTask(id, before), { key: keys.lease }];
      app.work.undo(() => space.commit([claim.fence], undo));
      run.end();
      throw error;
    }
  });
}

/** When the list is full, drops the tasks that ended or lapsed; refuses if that frees no place. */
async function withRoom({ app, space }: Call, ids: string[]): Promise<string[]> {
  const max = app.settings.MCP_MAX_TASKS;
  if (ids.length < max) return ids;
  const leases = await Promise.all(ids.map((id) => space.get(keysOf(id).lease)));
  const live = ids.filter((_, index) => leases[index]);
  if (live.length < max) return live;
  const message = `You already have ${max} tasks running, which is the limit. Wait for one to end, or cancel one.`;
  throw new Refusal("too_many_tasks", message, 5);
}
