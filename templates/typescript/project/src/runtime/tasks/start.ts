import { declaresTasksExtension } from "@modelcontextprotocol/server/ext/tasks";
import { confirm } from "../call/confirm.js";
import { asReplay, KEPT_MS, keyReused, toolChanged, type KeyRecord } from "../call/idempotency.js";
import type { Answer, ToolCall } from "../call/pipeline.js";
import { put, randomId } from "../store/space.js";
import { createdTask } from "./extension.js";
import { jobResult, waitForTask } from "./jobs.js";
import { launch } from "./launch.js";
import type { TaskRecord } from "./record.js";
import type { Worker } from "./worker.js";

/** Finds or starts the task for a call of a long-running tool, and gives what its client can use. */
export async function runAsTask(toolCall: ToolCall): Promise<Answer> {
  const { call, tool, key, fingerprint = "", args } = toolCall;
  const { mcp, caller, canAsk = false } = call.exchange;
  const takesTasks = mcp !== undefined && declaresTasksExtension(mcp);
  const recordKey = `call:${key}`;

  async function answer(id: string, worker?: Worker): Promise<Answer> {
    call.subject.task = id;
    const first = await waitForTask(call, id, 0);
    if (takesTasks) return createdTask(first);
    worker ??= first.relaunched;
    const signal = call.exchange.signal?.();
    const waitMs = call.app.settings.MCP_JOB_WAIT_SECONDS * 1000;
    const view = await waitForTask(call, id, waitMs, signal, toolCall.progress?.report);
    // Nobody has the id of this work, so it stops with its client. A retry starts it again.
    if (signal?.aborted && worker && !worker.run.isWrite) worker.run.stop("cancelled");
    const result = jobResult(view);
    if (worker || view.task.status !== "completed") return result;
    call.outcome = "replayed";
    return asReplay(result, view.task.createdAt);
  }

  for (;;) {
    const used = key ? (await call.space.get<KeyRecord>(recordKey))?.value : undefined;
    if (used && used.fingerprint !== fingerprint) throw keyReused();
    if (used?.task) return answer(used.task);
    if (used) throw toolChanged();

    if (toolCall.invalid) throw toolCall.invalid;
    const question = await confirm(toolCall);
    if (question) return question;

    const id = randomId();
    const at = Date.now();
    const task: TaskRecord = {
      status: "working",
      tool: tool.definition.name,
      args,
      auth: caller.auth,
      key,
      isWrite: tool.definition.effect === "write",
      canAsk: takesTasks && canAsk,
      attempts: 0,
      createdAt: at,
      updatedAt: at,
    };
    const record: KeyRecord = { fingerprint, at, task: id };
    const worker = key
      ? await launch(id, task, toolCall, [{ key: recordKey }], [put(recordKey, record, KEPT_MS)])
      : await launch(id, task, toolCall, []);
    if (worker) return answer(id, worker);
  }
}
