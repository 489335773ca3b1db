import { parseArguments } from "../call/arguments.js";
import { outcomeUnknown } from "../call/attempt.js";
import { holdsScopes, type Call } from "../call/call.js";
import { KEPT_MS } from "../call/idempotency.js";
import { errorResult } from "../call/results.js";
import { withDeadline } from "../call/work.js";
import { Refusal } from "../errors.js";
import { put } from "../store/space.js";
import { launch } from "./launch.js";
import { keysOf, putTask, type Ending, type Mail, type Note, type TaskRecord } from "./record.js";
import type { Worker } from "./worker.js";

const MAX_ATTEMPTS = 3;

export interface TaskView {
  id: string;
  task: TaskRecord;
  /** Its questions are those still unanswered. */
  note: Note;
  /** The attempt that this very look started, if the task had lapsed. */
  relaunched?: Worker;
}

/** To a token without its tool's scopes, a task is as unknown as someone else's. */
async function findRecord(
  call: Call,
  id: string,
): Promise<{ value: TaskRecord; version: string } | undefined> {
  if (!/^\w{1,64}$/.test(id)) return undefined;
  const found = await call.space.get<TaskRecord>(keysOf(id).record);
  const scopes = found && call.app.tools.get(found.value.tool)?.definition.scopes;
  return holdsScopes(call.exchange.caller, scopes) ? found : undefined;
}

/** The caller's task as it stands. Asking is also what recovers one whose process died. */
export async function viewTask(call: Call, id: string): Promise<TaskView | undefined> {
  const keys = keysOf(id);
  let relaunched: Worker | undefined;
  for (;;) {
    const found = await findRecord(call, id);
    if (!found) return undefined;
    const task = found.value;
    if (task.status !== "working") return { id, task, note: {}, relaunched };

    const note = (await call.space.get<Note>(keys.lease))?.value;
    if (note?.questions) {
      const mail = await call.space.get<Mail>(keys.mail);
      for (const answered of Object.keys(mail?.value.answers ?? {}))
        delete note.questions[answered];
    }
    // After an outage of the store, a lease may have lapsed although its attempt runs right here.
    if (note || call.app.workers.get(id)?.claim.fence.version === found.version) {
      return { id, task, note: note ?? {}, relaunched };
    }
    try {
      relaunched = await recover(call, id, task, found.version);
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      return { id, task, note: {} }; // no room to run it yet
    }
  }
}

/** Runs a lapsed task again, or ends it. */
async function recover(
  call: Call,
  id: string,
  task: TaskRecord,
  version: string,
): Promise<Worker | undefined> {
  const checks = [{ key: keysOf(id).record, version }, { key: keysOf(id).lease }];
  const end = async (ending: Ending): Promise<undefined> => {
    await call.space.commit(checks, [putTask(id, task, ending)]);
  };

  if (task.isWrite && task.attempts > 0) {
    const result = errorResult(outcomeUnknown("The server stopped while the task was running."));
    return end({ status: "completed", result });
  }
  if (task.attempts >= MAX_ATTEMPTS) {
    return end({ status: "failed", error: `The task was interrupted ${MAX_ATTEMPTS} times.` });
  }
  const tool = call.app.tools.get(task.tool);
  const same =
    tool?.definition.longRunning && task.isWrite === (tool.definition.effect === "write");
  const input = same
    ? await withDeadline(tool.timeoutMs, parseArguments(tool.input, task.args)).catch(() => {})
    : undefined;
  if (!tool || input === undefined) {
    return end({ status: "failed", error: "The task was interrupted, and its tool has changed." });
  }
  return launch(id, task, { call, tool, input, args: task.args }, checks);
}

/** A write is only asked to stop, since it may finish all the same and then has a result. */
export function cancelTask(call: Call, id: string): Promise<boolean> {
  return send(call, id, (mail) => ({ ...mail, cancel: true }));
}

export async function answerTask(
  call: Call,
  id: string,
  given: Record<string, unknown>,
): Promise<boolean> {
  const view = await viewTask(call, id);
  const open = Object.entries(given).filter(([key]) =>
    Object.hasOwn(view?.note.questions ?? {}, key),
  );
  if (open.length === 0) return view !== undefined;
  return send(call, id, (mail) => ({
    ...mail,
    answers: { ...Object.fromEntries(open), ...mail.answers },
  }));
}

async function send(call: Call, id: string, change: (mail: Mail) => Mail): Promise<boolean> {
  const keys = keysOf(id);
  for (;;) {
    const found = await findRecord(call, id);
    if (found?.value.status !== "working") return found !== undefined;
    const old = await call.space.get<Mail>(keys.mail);
    const mail = change(old?.value ?? {});
    const writes = [put(keys.mail, mail, KEPT_MS)];
    if (mail.cancel && !(found.value.isWrite && found.value.attempts > 0)) {
      writes.push(putTask(id, found.value, { status: "cancelled" }), { key: keys.lease });
    }
    const checks = [
      { key: keys.record, version: found.version },
      { key: keys.mail, version: old?.version },
    ];
    if (!(await call.space.commit(checks, writes))) continue;
    await call.app.workers.get(id)?.sync();
    return true;
  }
}
