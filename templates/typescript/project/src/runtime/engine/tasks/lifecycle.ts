// The states of a task, and what polling it, cancelling it or answering its questions does in each.
// A task has three records: the task itself, the lease that its running attempt renews (whose value
// is the `Note`), and the `Mail` through which any replica sends that attempt a cancel or answers.
import { mayBeId } from "../../store/ids.js";
import { put, type Found } from "../../store/scope.js";
import { InvalidArguments } from "../arguments.js";
import { holdsScopes } from "../client.js";
import type { RunningTask } from "../engine.js";
import { visibleOf } from "../items.js";
import { errorResult, outcomeUnknown, Refusal } from "../refusal.js";
import type { UserRequest } from "../request.js";
import { stackOf } from "../text.js";
import { inputOf } from "../tools/checked-call.js";
import { KEPT_MS } from "../tools/key-record.js";
import { launch } from "./launch.js";
import { keysOf, putTask, type Ending, type Mail, type Note, type TaskRecord } from "./record.js";

const MAX_ATTEMPTS = 3;
/** How long an interrupted task waits for a replica that can run it, as during a rolling deploy. */
const STALL_MS = 15 * 60_000;

export interface TaskView {
  id: string;
  task: TaskRecord;
  /** The running attempt's progress, and its questions that are still unanswered. */
  note: Note;
  /** The attempt that this poll started, if the task had been interrupted. */
  relaunched?: RunningTask;
}

/** Reads the caller's task. If its process has died, this also restarts or ends it. */
export async function viewTask(request: UserRequest, id: string): Promise<TaskView | undefined> {
  let relaunched: RunningTask | undefined;
  for (;;) {
    // Unknown, expired, or not for this caller to see.
    const found = await findTask(request, id);
    if (!found) return undefined;

    // Ended: completed, failed or cancelled.
    const task = found.value;
    if (task.status !== "working") return { id, task, note: {}, relaunched };

    // Running: it has a lease, or it runs in this process and a store outage let its lease lapse.
    const note = await readNote(request, id);
    if (note || request.engine.runningTasks.get(id)?.version === found.version) {
      return { id, task, note: note ?? {}, relaunched };
    }

    // Interrupted: the record says "working", but no attempt holds the lease.
    const outcome = await recover(request, id, found);
    if (outcome === "not yet") return { id, task, note: {} };
    relaunched = outcome;
  }
}

/** Runs an interrupted task again, or ends it. Undefined if its record has changed: look again. */
async function recover(
  request: UserRequest,
  id: string,
  { value: task, version }: Found<TaskRecord>,
): Promise<RunningTask | "not yet" | undefined> {
  const keys = keysOf(id);
  const stillInterrupted = [{ key: keys.record, version }, { key: keys.lease }];
  const end = async (ending: Ending): Promise<undefined> => {
    await request.scope.commit(stillInterrupted, [putTask(id, task, ending)]);
  };

  // A write that has begun never runs again.
  if (task.isWrite && task.attempts > 0) {
    const result = errorResult(outcomeUnknown("The server stopped while the task was running."));
    return end({ status: "completed", result });
  }
  if (task.attempts >= MAX_ATTEMPTS) {
    return end({ status: "failed", error: `The task was interrupted ${MAX_ATTEMPTS} times.` });
  }

  // This replica may have another version of the tool, or validating the stored arguments may fail
  // for a passing reason. Either way, leave the task for a later poll, until STALL_MS has passed.
  const tool = request.engine.tools.get(task.tool);
  const fits =
    tool?.definition.longRunning && task.isWrite === (tool.definition.effect === "write");
  const checked =
    fits &&
    (await inputOf(request, tool, task.args).then(
      (input) => ({ input }),
      (error: unknown) => {
        if (error instanceof InvalidArguments) return;
        request.engine.log.warn({ task: id, error: stackOf(error) }, "task not recovered yet");
      },
    ));
  if (!checked) {
    if (!(await hasStalled(request, id, task))) return "not yet";
    return end({ status: "failed", error: "The task was interrupted, and its tool has changed." });
  }

  try {
    return await launch({ request, tool, args: task.args, ...checked }, id, task, stillInterrupted);
  } catch (error) {
    if (error instanceof Refusal) return "not yet"; // This replica is too busy, or is stopping.
    throw error;
  }
}

/** Whether STALL_MS has passed since a replica first found that it could not restart the task. */
async function hasStalled({ scope }: UserRequest, id: string, task: TaskRecord): Promise<boolean> {
  const key = keysOf(id).mail;
  const mail = await scope.get<Mail>(key);
  const { stalledAt = 0 } = mail?.value ?? {};
  if (stalledAt >= task.updatedAt) return Date.now() - stalledAt > STALL_MS;
  const stalled = { ...mail?.value, stalledAt: Math.max(Date.now(), task.updatedAt) };
  await scope.commit([{ key, version: mail?.version }], [put(key, stalled, KEPT_MS)]);
  return false;
}

/** Cancels at once, except that a started `write` is only asked to stop: it may still give a result. */
export function cancelTask(request: UserRequest, id: string): Promise<boolean> {
  return sendMail(request, id, (mail) => ({ ...mail, cancel: true }));
}

/** Passes on the answers to the questions that are still open. The first answer to each counts. */
export async function answerTask(
  request: UserRequest,
  id: string,
  given: Record<string, unknown>,
): Promise<boolean> {
  const view = await viewTask(request, id);
  const open = Object.entries(given).filter(([key]) =>
    Object.hasOwn(view?.note.questions ?? {}, key),
  );
  if (open.length === 0) return view !== undefined;
  return sendMail(request, id, (mail) => ({
    ...mail,
    answers: { ...Object.fromEntries(open), ...mail.answers },
  }));
}

/** False if the task is unknown. */
async function sendMail(
  request: UserRequest,
  id: string,
  change: (mail: Mail) => Mail,
): Promise<boolean> {
  const keys = keysOf(id);
  for (;;) {
    const found = await findTask(request, id);
    if (found?.value.status !== "working") return found !== undefined;
    const old = await request.scope.get<Mail>(keys.mail);
    const mail = change(old?.value ?? {});
    const writes = [put(keys.mail, mail, KEPT_MS)];
    if (mail.cancel && !(found.value.isWrite && found.value.attempts > 0)) {
      writes.push(putTask(id, found.value, { status: "cancelled" }), { key: keys.lease });
    }
    const checks = [
      { key: keys.record, version: found.version },
      { key: keys.mail, version: old?.version },
    ];
    if (!(await request.scope.commit(checks, writes))) continue;
    await request.engine.runningTasks.get(id)?.sync();
    return true;
  }
}

/** To a caller who may not use its tool, a task is as unknown as someone else's. */
async function findTask(request: UserRequest, id: string): Promise<Found<TaskRecord> | undefined> {
  if (!mayBeId(id)) return undefined;
  const found = await request.scope.get<TaskRecord>(keysOf(id).record);
  if (!found) return undefined;
  const { tool: name, scopes, auth } = found.value;
  const current = request.engine.tools.get(name)?.definition;
  // The caller needs the tool's scopes, both as recorded and as they are now. If the record is from
  // version 0.1, which kept none, and the tool is gone, require all that the task's creator held.
  const needed = [...(scopes ?? (current ? [] : auth.scopes)), ...(current?.scopes ?? [])];
  if (!holdsScopes(request.caller, needed)) return undefined;
  const definition = current ?? { name, description: "", scopes };
  return (await visibleOf(request, "tool", [{ definition }])).length > 0 ? found : undefined;
}

/** Undefined if the lease has lapsed. */
async function readNote({ scope }: UserRequest, id: string): Promise<Note | undefined> {
  const note = (await scope.get<Note>(keysOf(id).lease))?.value;
  if (!note?.questions) return note;
  const mail = await scope.get<Mail>(keysOf(id).mail);
  for (const answered of Object.keys(mail?.value.answers ?? {})) delete note.questions[answered];
  return note;
}
