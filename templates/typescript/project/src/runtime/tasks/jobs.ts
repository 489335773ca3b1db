// Tasks for clients without the Tasks extension: a wait, and then two ordinary tools.
import { setTimeout as sleep } from "node:timers/promises";
import type { CallToolResult } from "@modelcontextprotocol/server";
import { z } from "zod";
import type { ToolContext } from "../api/context.js";
import type { ToolDefinition } from "../api/tool.js";
import type { Call } from "../call/call.js";
import { CallContext } from "../call/context.js";
import { errorResult, Finished } from "../call/results.js";
import { Refusal, ToolError } from "../errors.js";
import { statusMessage } from "./extension.js";
import { cancelTask, viewTask, type TaskView } from "./tasks.js";

const POLL_MS = 250;
const CANCEL_WAIT_MS = 3000;

export function jobOutput(result: z.ZodType = z.unknown()): z.ZodType {
  return z.object({
    status: z.enum(["working", "completed", "cancelled"]),
    job_id: z.string().optional().describe("For get_job and cancel_job"),
    result: result.optional(),
  });
}

/** The task once it has ended, or as it stands when the wait is over. */
export async function waitForTask(
  call: Call,
  id: string,
  waitMs: number,
  signal?: AbortSignal,
  progress?: ToolContext["progress"],
): Promise<TaskView> {
  const until = Date.now() + waitMs;
  for (let view = await viewTask(call, id); view; view = await viewTask(call, id)) {
    if (view.task.status !== "working" || Date.now() >= until) return view;
    if (view.note.progress) progress?.(...view.note.progress);
    const pause = sleep(Math.min(POLL_MS, until - Date.now()), undefined, { signal }).catch(
      () => {},
    );
    await Promise.race([pause, call.app.workers.get(id)?.done ?? pause]);
    if (signal?.aborted || call.app.work.closing) return view;
  }
  throw new ToolError("Unknown or expired job. Call the tool again to start a new one.");
}

export function jobResult({ id, task, note }: TaskView): CallToolResult {
  if (task.status === "completed") return task.result;
  if (task.status === "failed") return errorResult(new Refusal("error", task.error));
  const structuredContent = { status: task.status, job_id: id };
  const text =
    task.status === "working"
      ? `${statusMessage(note) ?? "Working"}. Call get_job with this job_id for the result.`
      : "The job was cancelled. What it had already done is not undone.";
  const texts = [JSON.stringify(structuredContent), text];
  return { content: texts.map((each) => ({ type: "text", text: each })), structuredContent };
}

const input = z.object({
  job_id: z.string().max(64).describe("From a long-running tool's result"),
});

export const jobTools: ToolDefinition<typeof input>[] = [
  {
    name: "get_job",
    description: 'Wait a while for the result of a job. Call it again while status is "working".',
    effect: "read",
    input,
    output: jobOutput(),
    timeoutSeconds: 3700, // above the longest MCP_JOB_WAIT_SECONDS
    async run({ job_id }, ctx) {
      const { call } = CallContext.internals(ctx);
      const waitMs = call.app.settings.MCP_JOB_WAIT_SECONDS * 1000;
      const view = await waitForTask(call, job_id, waitMs, ctx.signal, ctx.progress);
      return new Finished(jobResult(view));
    },
  },
  {
    name: "cancel_job",
    description: "Stop a job. This undoes nothing, and a job that has finished gives its result.",
    effect: "idempotent",
    input,
    output: jobOutput(),
    async run({ job_id }, ctx) {
      const { call } = CallContext.internals(ctx);
      await cancelTask(call, job_id);
      return new Finished(jobResult(await waitForTask(call, job_id, CANCEL_WAIT_MS, ctx.signal)));
    },
  },
];
