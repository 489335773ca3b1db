// One request from a client to a replica, and its reply in the model's terms.
import { USERS } from "./model.js";

const LOST = { kind: "again", outcome: "lost", text: "The connection broke." };

/**
 * Runs `handle(runtime, request)` in some replica that has `tool`. The `kind` of its reply is:
 * - result, error or cancelled: an end that a key or a task keeps
 * - refused: a ToolError that nothing keeps
 * - unknown: the outcome of a write is unknown
 * - working: the task goes on
 * - again: no answer, for the reason in `outcome`
 */
function send({ world, machines }, op, { tool, user = op.user, mayLeave }, handle) {
  const { process } = world.pick(
    machines.filter(({ configuration }) => !op.configuration || configuration === op.configuration),
  );
  const { runtime, engine, connections } = process;
  if (process.dead || (tool && !engine.tools.has(tool))) return LOST;

  return new Promise((resolve, reject) => {
    const hangUp = () => resolve(LOST);
    connections.add(hangUp);
    const client = { takesTasks: op.takesTasks };
    if (mayLeave && world.chance(0.05)) {
      const leaving = new AbortController();
      client.cancellation = () => leaving.signal;
      world.after(world.below(2 * op.paceMs + 5), () => (hangUp(), leaving.abort()), process);
    }
    async function receive() {
      const { outage } = process;
      const kind = tool ? "tool" : "method";
      const request = new runtime.UserRequest(engine, runtime.callerOf(user), client, kind, tool);
      const reply = replyOf(runtime, request, await handle(runtime, request));
      reply.wasCutOff = outage === process.outage && world.now < outage.until;
      world.note?.(`${process.name} answers ${op.tool} ${op.args.id}: ${JSON.stringify(reply)}`);
      connections.delete(hangUp);
      resolve(reply);
    }
    world.after(world.below(3), () => receive().catch(reject), process);
  });
}

export function call(cluster, op, { tool = op.tool, args = op.args, ...options } = {}) {
  const sent = op.key && tool === op.tool ? { ...args, idempotency_key: op.key } : args;
  return send(cluster, op, { tool, ...options }, (runtime, request) =>
    runtime.callTool(request, request.engine.tools.get(tool), sent),
  );
}

/** Looks at a task, through the Tasks extension or `get_job`. With `cancels`, after a cancel. */
export function poll(cluster, op, id, { cancels, user } = {}) {
  if (!op.takesTasks) {
    const tool = cancels ? "cancel_job" : "get_job";
    return call(cluster, op, { tool, args: { job_id: id }, user });
  }
  return send(cluster, op, { user }, (runtime, request) =>
    runtime.serve(request, {}, async () => {
      if (cancels) await runtime.cancelTask(request, id);
      const view = await runtime.viewTask(request, id);
      if (!view) throw new runtime.ToolError("Unknown or expired task.");
      return { [runtime.TASK]: view };
    }),
  );
}

export function probe(cluster, op) {
  return send(cluster, op, {}, async (runtime, { engine }) => {
    const text = (await runtime.readinessCheck(engine)()) ? "ready" : "not ready";
    return { content: [{ text }] };
  });
}

export function someoneElse({ world }, op) {
  return world.pick(USERS.filter((user) => user !== op.user));
}

function replyOf({ TASK }, { refusal, taskId }, answer) {
  if (refusal) {
    const { outcome, message: text } = refusal;
    const kind = { tool_error: "refused", outcome_unknown: "unknown" }[outcome] ?? "again";
    return { kind, outcome, text };
  }
  const { task, id = taskId } = answer[TASK] ?? {};
  const { content, structuredContent: job, isError, _meta } = task?.result ?? answer;
  const status = task?.status ?? job?.status;
  if (status === "working" || status === "cancelled") {
    return { kind: status, text: status, taskId: id };
  }
  const text = task?.error ?? job?.result ?? content[0].text;
  const failure = text.includes("outcome is unknown") ? "unknown" : "error";
  const kind = isError || status === "failed" ? failure : "result";
  return { kind, text, taskId: id, isReplay: _meta?.["idempotency/replay"] !== undefined };
}
