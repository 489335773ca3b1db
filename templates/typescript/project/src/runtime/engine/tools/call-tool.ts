import type { Tool } from "../catalogue/tools.js";
import type { UserRequest } from "../request.js";
import { serve } from "../serve.js";
import { followTask, resumedTaskId, type TaskAnswer } from "../tasks/follow.js";
import { startTask } from "../tasks/launch.js";
import { runUnrecorded } from "./attempt.js";
import { checkCall, type CheckedCall } from "./checked-call.js";
import { confirm } from "./confirm.js";
import { runOnce } from "./keys.js";
import { forSending } from "./notices.js";
import { ProgressReporter } from "./progress.js";

/** Every tool call, on every transport and path, goes through here. It never throws. */
export async function callTool(
  request: UserRequest,
  tool: Tool,
  args: Record<string, unknown>,
): Promise<TaskAnswer> {
  const { scopes, rateLimit } = tool.definition;
  const { sendProgress } = request.client;
  const progress = sendProgress && new ProgressReporter(sendProgress);
  const result = await serve(request, { scopes, rateLimit, args }, async () => {
    const call = await checkCall(request, tool, args);
    call.progress = progress;
    return tool.keyed ? runOnce(call) : runWithoutKey(call);
  });
  progress?.close();
  return request.refusal && result.isError ? result : forSending(result, tool, request);
}

async function runWithoutKey(call: CheckedCall): Promise<TaskAnswer> {
  const { longRunning } = call.tool.definition;
  // A call that brings the answer to its task's question has been confirmed, and has its task.
  const resumed = longRunning && resumedTaskId(call.request);
  if (resumed) return followTask(call, resumed);

  await confirm(call);
  if (!longRunning) return runUnrecorded(call);
  for (;;) {
    const started = await startTask(call);
    if (started) return followTask(call, started.id, started);
  }
}
