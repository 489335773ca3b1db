import { z } from "zod";
import type { ServerDefinition } from "../../api/server.js";
import type { ToolDefinition } from "../../api/tool.js";
import { jobOutput } from "../catalogue/tools.js";
import { requestOf } from "../context.js";
import { Finished } from "../tools/results.js";
import { jobResult, waitForTask } from "./follow.js";
import { cancelTask } from "./lifecycle.js";

const CANCEL_WAIT_MS = 3000;

export const JOB_TOOLS = ["get_job", "cancel_job"];

/** The job tools are shown to exactly those callers who see a long-running tool. */
export function withJobToolsVisible(
  server: ServerDefinition,
  tools: ToolDefinition[],
): ServerDefinition {
  const { visible } = server;
  const longRunning = tools.filter((tool) => tool.longRunning);
  if (!visible || longRunning.length === 0) return server;
  return {
    ...server,
    async visible(item, ctx) {
      if (item.kind !== "tool" || !JOB_TOOLS.includes(item.name)) return visible(item, ctx);
      for (const tool of longRunning) {
        if (await visible({ ...tool, kind: "tool" }, ctx)) return true;
      }
      return false;
    },
  };
}

/** The two ordinary tools through which a client without Tasks follows a long-running one. */
export function jobTools(tools: ToolDefinition[]): ToolDefinition[] {
  const longRunning = tools.filter((tool) => tool?.longRunning);
  if (longRunning.length === 0) return [];
  const input = z.object({
    job_id: z.string().max(64).describe("From a long-running tool's result"),
  });
  const shared = { input, output: jobOutput(), media: longRunning.some(({ media }) => media) };

  const getJob: ToolDefinition<typeof input> = {
    ...shared,
    name: "get_job",
    description: 'Wait a while for the result of a job. Call it again while status is "working".',
    effect: "read",
    timeoutSeconds: 3700, // above the longest MCP_JOB_WAIT_SECONDS
    async run({ job_id }, ctx) {
      const request = requestOf(ctx);
      const waitMs = request.engine.settings.MCP_JOB_WAIT_SECONDS * 1000;
      const view = await waitForTask(request, job_id, {
        waitMs,
        signal: ctx.signal,
        progress: ctx.progress,
      });
      return new Finished(jobResult(request, view));
    },
  };
  const cancelJob: ToolDefinition<typeof input> = {
    ...shared,
    name: "cancel_job",
    description: "Stop a job. This undoes nothing, and a job that has finished gives its result.",
    effect: "idempotent",
    async run({ job_id }, ctx) {
      const request = requestOf(ctx);
      await cancelTask(request, job_id);
      const view = await waitForTask(request, job_id, {
        waitMs: CANCEL_WAIT_MS,
        signal: ctx.signal,
        ignoreQuestions: true,
      });
      return new Finished(jobResult(request, view));
    },
  };
  return [getJob, cancelJob] as ToolDefinition[];
}
