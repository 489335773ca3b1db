import { inputRequired, inputResponse } from "@modelcontextprotocol/server";
import type { z } from "zod";
import type { ToolContext } from "../api/context.js";
import { NotSavedYet, runClaimed, writeFailure, type Claim } from "../call/attempt.js";
import type { ToolCall } from "../call/pipeline.js";
import { cleanText, errorResult } from "../call/results.js";
import { Stopped, type Run } from "../call/work.js";
import { MidwayError, OutcomeUnknown, Refusal, ToolError } from "../errors.js";
import { clip } from "../limits.js";
import { randomId, type Write } from "../store/space.js";
import { StoreUnavailable } from "../store/store.js";
import { keysOf, putTask, type Mail, type Note, type TaskRecord } from "./record.js";

/** How often a worker publishes its progress and looks for a cancel or an answer. */
const SYNC_MS = 500;

/** One attempt at a task, in the process that holds its claim. */
export class Worker {
  /** Settles, and never rejects, when the attempt has ended. */
  readonly done: Promise<void>;
  readonly #note: Note = {};
  readonly #waiting = new Map<string, (answer: unknown) => void>();
  #unpublished = false;

  constructor(
    private readonly id: string,
    private readonly task: TaskRecord,
    private readonly toolCall: ToolCall,
    readonly run: Run,
    readonly claim: Claim,
  ) {
    claim.note = this.#note;
    toolCall.call.app.workers.set(id, this);
    this.done = this.#work();
  }

  async sync(): Promise<void> {
    if (this.#unpublished) {
      this.#unpublished = false;
      this.#note.at = Date.now();
      await this.claim.renew(this.run);
    }
    const mail = await this.toolCall.call.space.get<Mail>(keysOf(this.id).mail).catch(() => {});
    if (mail?.value.cancel) this.run.stop("cancelled");
    for (const [key, answer] of Object.entries(mail?.value.answers ?? {})) {
      this.#waiting.get(key)?.(answer);
    }
  }

  async #work(): Promise<void> {
    const { id, task, toolCall, run, claim } = this;
    const { workers } = toolCall.call.app;
    const syncing = setInterval(() => void this.sync(), SYNC_MS);
    try {
      const abilities = { idempotencyKey: task.key, progress: this.#progress, ask: this.#ask };
      await runClaimed(toolCall, run, claim, abilities, (result) =>
        putTask(id, task, { status: "completed", result }),
      );
    } catch (error) {
      if (error instanceof NotSavedYet) toolCall.call.explain(error);
      else await claim.release([this.#afterFailure(error)]).catch(() => {});
    } finally {
      clearInterval(syncing);
      if (workers.get(id) === this) workers.delete(id);
      run.end();
      toolCall.call.log("task");
    }
  }

  #afterFailure(error: unknown): Write {
    const { id, task } = this;
    const { call } = this.toolCall;
    const refusal = call.explain(task.isWrite ? writeFailure(call, error) : error);
    // Left working without a lease, it runs again when somebody next asks for it.
    if (!task.isWrite && error instanceof StoreUnavailable) return putTask(id, task);
    if (!task.isWrite && error instanceof Stopped && error.reason !== "timeout") {
      return putTask(id, { ...task, attempts: task.attempts - 1 });
    }
    const known = [ToolError, OutcomeUnknown, Refusal, StoreUnavailable];
    return known.some((kind) => error instanceof kind)
      ? putTask(id, task, { status: "completed", result: errorResult(refusal) })
      : putTask(id, task, { status: "failed", error: refusal.message });
  }

  readonly #progress: ToolContext["progress"] = (done, total, message) => {
    this.toolCall.progress?.report(done, total, message);
    this.#note.progress = [done, total, message && clip(message)];
    this.#unpublished = true;
  };

  readonly #ask = async <Form extends z.ZodObject>(
    question: string,
    form: Form,
  ): Promise<z.output<Form> | undefined> => {
    if (!this.task.canAsk) {
      const message = `${this.task.tool} has a question for the user, and this client cannot ask it. It stopped there, and what it did before is not undone. Use a client that supports Tasks and elicitation.`;
      throw new MidwayError(message);
    }
    const key = randomId();
    const { signal } = this.run;
    const message = cleanText(clip(question));
    const questions = (this.#note.questions ??= {});
    questions[key] = inputRequired.elicit({ message, requestedSchema: form });
    this.#unpublished = true;
    queueMicrotask(() => void this.sync()); // after any questions asked together with this one

    const given = await new Promise((resolve) => {
      this.#waiting.set(key, resolve);
      if (signal.aborted) resolve(undefined);
      signal.addEventListener("abort", resolve);
    });
    this.#waiting.delete(key);
    delete questions[key];
    this.run.throwIfStopped();

    const answer = inputResponse({ given }, "given");
    if (answer.kind !== "elicit" || answer.action !== "accept") return undefined;
    const parsed = await form.safeParseAsync(answer.content ?? {});
    if (parsed.success) return parsed.data;
    return this.#ask(question, form);
  };
}
