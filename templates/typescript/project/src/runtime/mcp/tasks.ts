// Our task records, as the Tasks extension shows them.
import { INTERNAL_ERROR } from "@modelcontextprotocol/server";
import {
  TasksExtension,
  type DetailedTask,
  type Task,
} from "@modelcontextprotocol/server/ext/tasks";
import type { Engine } from "../engine/engine.js";
import type { UserRequest } from "../engine/request.js";
import { answerTask, cancelTask, viewTask, type TaskView } from "../engine/tasks/lifecycle.js";
import { describeProgress, isAsking } from "../engine/tasks/record.js";
import { KEPT_MS } from "../engine/tools/key-record.js";
import { forSending } from "../engine/tools/notices.js";
import type { Peer } from "./peer.js";
import { serveMethod } from "./requests.js";

const POLL_INTERVAL_MS = 1000;

function summary({ id, task, note }: TaskView): Task {
  return {
    taskId: id,
    status: isAsking(note) ? "input_required" : task.status,
    statusMessage: task.status === "failed" ? task.error : describeProgress(note),
    createdAt: new Date(task.createdAt).toISOString(),
    lastUpdatedAt: new Date(note.at ?? task.updatedAt).toISOString(),
    ttlMs: task.updatedAt - task.createdAt + KEPT_MS,
    pollIntervalMs: POLL_INTERVAL_MS,
  };
}

export function createdTask(view: TaskView, notice?: string): object {
  return { resultType: "task", ...summary(view), ...(notice && { statusMessage: notice }) };
}

function detail({ tools }: Engine, view: TaskView): DetailedTask {
  const { task, note } = view;
  const shown = summary(view);
  return {
    ...shown,
    ...(shown.status === "input_required" && { inputRequests: note.questions }),
    ...(task.status === "completed" && { result: forSending(task.result, tools.get(task.tool)) }),
    ...(task.status === "failed" && { error: { code: INTERNAL_ERROR, message: task.error } }),
  } as DetailedTask;
}

/** Tasks lie in their owner's scope, so someone else's id is simply unknown. */
export function tasksExtension(engine: Engine, peer: Peer): TasksExtension {
  async function served<T>(method: string, step: (request: UserRequest) => Promise<T>): Promise<T> {
    const incoming = { engine, peer, method, params: {} };
    return (await serveMethod(incoming, async (request) => ({ value: await step(request) }))).value;
  }
  return new TasksExtension({
    create: () => Promise.reject(new Error("The engine creates tasks, together with their keys.")),
    async get(id) {
      const view = await served("tasks/get", (request) => viewTask(request, id));
      return view && detail(engine, view);
    },
    update: (id, answers) => served("tasks/update", (request) => answerTask(request, id, answers)),
    cancel: (id) => served("tasks/cancel", (request) => cancelTask(request, id)),
  });
}
