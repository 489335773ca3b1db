// Our task records, as the SDK's Tasks extension shows them.
import { INTERNAL_ERROR, ProtocolError, type CallToolResult } from "@modelcontextprotocol/server";
import {
  TasksExtension,
  type DetailedTask,
  type Task,
} from "@modelcontextprotocol/server/ext/tasks";
import type { App } from "../app.js";
import { Call, type Caller } from "../call/call.js";
import { KEPT_MS } from "../call/idempotency.js";
import { cleanText } from "../call/results.js";
import type { Note } from "./record.js";
import { answerTask, cancelTask, viewTask, type TaskView } from "./tasks.js";

const POLL_INTERVAL_MS = 1000;

export function statusMessage({ progress }: Note): string | undefined {
  if (!progress) return undefined;
  const [done, total, message] = progress;
  const count = total ? `${done} of ${total}` : `${done}`;
  return message ? `${cleanText(message)} (${count})` : `Done: ${count}`;
}

function summary({ id, task, note }: TaskView): Task {
  const asking = Object.keys(note.questions ?? {}).length > 0;
  return {
    taskId: id,
    status: asking ? "input_required" : task.status,
    statusMessage: task.status === "failed" ? task.error : statusMessage(note),
    createdAt: new Date(task.createdAt).toISOString(),
    lastUpdatedAt: new Date(note.at ?? task.updatedAt).toISOString(),
    ttlMs: task.updatedAt - task.createdAt + KEPT_MS,
    pollIntervalMs: POLL_INTERVAL_MS,
  };
}

export function createdTask(view: TaskView): CallToolResult {
  return { resultType: "task", ...summary(view) } as unknown as CallToolResult;
}

function detail(view: TaskView): DetailedTask {
  const { task, note } = view;
  const shown = summary(view);
  return {
    ...shown,
    ...(shown.status === "input_required" && { inputRequests: note.questions }),
    ...(task.status === "completed" && { result: task.result }),
    ...(task.status === "failed" && { error: { code: INTERNAL_ERROR, message: task.error } }),
  } as DetailedTask;
}

/** Tasks lie in their owner's space, so someone else's id is simply unknown. */
export function tasksExtension(app: App, caller: Caller): TasksExtension {
  async function masked<T>(method: string, step: (call: Call) => Promise<T>): Promise<T> {
    const call = new Call(app, { caller }, { method });
    try {
      return await step(call);
    } catch (error) {
      const { message } = call.explain(error);
      call.log();
      throw new ProtocolError(INTERNAL_ERROR, message);
    }
  }
  return new TasksExtension({
    create: () => Promise.reject(new Error("Tasks are created by runAsTask, with their key.")),
    get: (id) =>
      masked("tasks/get", (call) => viewTask(call, id).then((view) => view && detail(view))),
    update: (id, answers) => masked("tasks/update", (call) => answerTask(call, id, answers)),
    cancel: (id) => masked("tasks/cancel", (call) => cancelTask(call, id)),
  });
}
