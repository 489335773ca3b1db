// What a client gets of a task: the task itself if it has the Tasks extension, and otherwise the
// result, the task's questions, or after a wait a job id.
import type { ToolResult } from "../../api/content.js";
import type { ToolContext } from "../../api/context.js";
import { ToolError } from "../../api/errors.js";
import { sleep } from "../../store/time.js";
import { QuestionPending, type Question } from "../client.js";
import type { RunningTask } from "../engine.js";
import { errorResult, Refusal } from "../refusal.js";
import type { UserRequest } from "../request.js";
import type { CheckedCall } from "../tools/checked-call.js";
import { markAsReplay } from "../tools/notices.js";
import { answerTask, viewTask, type TaskView } from "./lifecycle.js";
import { describeProgress, isAsking } from "./record.js";

const POLL_MS = 250;

/** The hidden member of a result that stands for a task, for a client that takes one. */
export const TASK: unique symbol = Symbol("task");

export type TaskAnswer = ToolResult & { [TASK]?: TaskView };

/** Answers a call of a long-running tool. `started` is the attempt that this very call began. */
export async function followTask(
  { request, progress }: CheckedCall,
  id: string,
  started?: RunningTask,
): Promise<TaskAnswer> {
  const { client, engine } = request;
  request.taskId = id;
  const first = await requireTask(request, id);
  const isRetry = !started && !first.relaunched && resumedTaskId(request) !== id;
  if (client.takesTasks) {
    if (isRetry) markAsReplay(request, first.task.createdAt);
    return { content: [], [TASK]: first };
  }

  const signal = client.cancellation?.();
  const waitMs = engine.settings.MCP_JOB_WAIT_SECONDS * 1000;
  const view = await waitForTask(request, id, { waitMs, signal, progress: progress?.report });
  // The client left before it got the job id, so nobody can fetch the result: stop all but a write.
  const { execution } = started ?? first.relaunched ?? {};
  if (signal?.aborted && !execution?.isWrite) execution?.stop("cancelled");

  if (isRetry) markAsReplay(request, view.task.createdAt);
  return jobResult(request, view);
}

/** The task whose question a modern request has come back to answer. */
export function resumedTaskId({ client }: UserRequest): string | undefined {
  return /^(\w+)\.\w+$/.exec(client.asking?.answered?.state ?? "")?.[1];
}

interface Wait {
  waitMs: number;
  signal?: AbortSignal;
  progress?: ToolContext["progress"];
  ignoreQuestions?: boolean;
}

/** The task once it has ended, or as it stands when the wait is over. Its questions are asked. */
export async function waitForTask(
  request: UserRequest,
  id: string,
  { waitMs, signal, progress, ignoreQuestions }: Wait,
): Promise<TaskView> {
  const { engine, client } = request;
  if (resumedTaskId(request) === id) {
    const { state, answer } = client.asking!.answered!;
    await answerTask(request, id, { [state.slice(id.length + 1)]: answer });
  }
  let until = Date.now() + waitMs;
  for (;;) {
    const view = await requireTask(request, id);
    if (view.task.status !== "working") return view;
    const [done, total, message] = view.note.progress ?? [NaN];
    progress?.(done, total ?? undefined, message ?? undefined);

    const [key, question] = ignoreQuestions
      ? []
      : (Object.entries(view.note.questions ?? {})[0] ?? []);
    if (key && client.asking && (await putQuestion(request, id, key, question!.params))) {
      until = Math.max(until, Date.now() + Math.min(waitMs, 4 * POLL_MS));
      continue;
    }
    if (key || Date.now() >= until) return view;
    const pause = sleep(Math.min(POLL_MS, until - Date.now()), signal);
    await Promise.race([pause, engine.runningTasks.get(id)?.done ?? pause]);
    if (signal?.aborted || engine.inFlight.closing) return view;
  }
}

/** False if no answer came. The question then stays open, for the next look to ask again. */
async function putQuestion(
  request: UserRequest,
  id: string,
  key: string,
  question: Question,
): Promise<boolean> {
  const { ask } = request.client.asking!;
  if (!ask) throw new QuestionPending(key, question, `${id}.${key}`);
  const answer = await ask(question);
  return answer !== undefined && answerTask(request, id, { [key]: answer });
}

async function requireTask(request: UserRequest, id: string): Promise<TaskView> {
  const view = await viewTask(request, id);
  if (view) return view;
  throw new ToolError("Unknown or expired job. Call the tool again to start a new one.");
}

export function jobResult(request: UserRequest, { id, task, note }: TaskView): ToolResult {
  if (task.status === "completed") return task.result;
  if (task.status === "failed") return errorResult(new Refusal("error", task.error));
  const state = isAsking(note)
    ? "It is waiting for the user's answer to a question"
    : describeProgress(note);
  const notice =
    task.status === "working"
      ? `The job is still working${state ? `: ${state}` : ""}. Call get_job with this job_id for the result.`
      : "The job was cancelled. What it had already done is not undone.";
  request.notice = [request.notice, notice].filter(Boolean).join(" ");
  const structuredContent = { status: task.status, job_id: id };
  return {
    content: [{ type: "text", text: JSON.stringify(structuredContent) }],
    structuredContent,
  };
}
