// One operation as an impatient client sends it, and all that it was told.
import { setTimeout as sleep } from "node:timers/promises";
import { rpc } from "./client.js";

/** With no final answer by then, an operation counts as stuck. */
const GIVE_UP_MS = 90_000;
/** How long the client waits before it tries another replica as well. */
const PATIENCE_MS = 700;

export class Operation {
  /** `{ receipt }`, `{ unknown }`, `{ failed }` or `{ unexpected }`, in order of arrival. */
  answers = [];
  taskIds = new Set();
  requests = [];

  /** `plan` has id, user, tool, era, account, ms, the first replica, and each copy's drop time. */
  constructor(plan, replicas) {
    Object.assign(this, plan, { replicas, isWrite: plan.tool.startsWith("pay") });
  }

  /** Sends the copies at once, to different replicas, and then retries until there is an answer. */
  async settle(copies = [undefined]) {
    const before = this.answers.length;
    const giveUpAt = Date.now() + GIVE_UP_MS;
    let sent = copies.map((dropAfterMs) => this.#send(dropAfterMs));
    for (;;) {
      await Promise.race([Promise.all(sent), sleep(PATIENCE_MS)]);
      if (this.answers.length > before) return;
      if (Date.now() > giveUpAt) return void (this.stuck = true);
      await sleep(60);
      sent = [this.#send()];
    }
  }

  /** Forgets the task's id, so that the key must find it again. */
  replay() {
    this.taskId = undefined;
    return this.settle();
  }

  #send(dropAfterMs) {
    const { id, account, ms, tool, user, era, taskId } = this;
    const replica = this.replicas[(this.first + this.requests.length) % this.replicas.length];
    const options = { user, era, signal: AbortSignal.timeout(dropAfterMs ?? GIVE_UP_MS) };
    const args = { id, account, ms, idempotency_key: `key-of-${id}` };
    const reply = taskId
      ? rpc(replica, "tasks/get", { taskId }, options)
      : rpc(replica, "tools/call", { name: tool, arguments: args }, options);
    const request = reply.then(
      (message) => {
        const answer = this.#read(message);
        if (answer) this.answers.push(answer);
      },
      () => {}, // No reply: the client cannot tell what happened, and retries.
    );
    this.requests.push(request);
    return request;
  }

  #read({ result, error }) {
    if (error)
      return /store is unavailable/.test(error.message) ? undefined : { unexpected: error };
    if (result.taskId) {
      this.taskIds.add((this.taskId = result.taskId));
      if (result.status === "working" || result.resultType === "task") return undefined;
      if (/interrupted 3 times/.test(result.error?.message)) return { failed: true };
      if (result.status !== "completed") return { unexpected: result };
      result = result.result;
    } else if (result._meta?.["retry/afterSeconds"]) return undefined;

    const { structuredContent: output, content } = result;
    if (output) return { receipt: (output.result ?? output).receipt };
    const unknown = this.isWrite && /outcome is unknown/.test(content[0].text);
    return unknown ? { unknown } : { unexpected: result };
  }
}
