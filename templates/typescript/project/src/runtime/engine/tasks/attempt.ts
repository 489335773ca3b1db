import type { z } from "zod";
import type { ToolContext } from "../../api/context.js";
import { MidwayError, NotWritten, OutcomeUnknown, ToolError } from "../../api/errors.js";
import { randomId } from "../../store/ids.js";
import { StoreUnavailable, type Write } from "../../store/store.js";
import type { Answer, Question } from "../client.js";
import type { RunningTask } from "../engine.js";
import { Stopped, type Execution } from "../execution.js";
import { errorResult, Refusal } from "../refusal.js";
import { shortText } from "../text.js";
import { NotSavedYet, runClaimed, writeFailure } from "../tools/attempt.js";
import type { CheckedCall } from "../tools/checked-call.js";
import type { Claim } from "../tools/claim.js";
import { keysOf, putTask, type Mail, type Note, type TaskRecord } from "./record.js";

/** How often an attempt publishes its progress and looks for a cancel or an answer. */
const SYNC_MS = 500;
/** A client that answers by itself would otherwise repeat a wrong answer until the deadline. */
const MAX_WRONG_ANSWERS = 5;

/** One attempt at a task, in the process that holds its claim. */
export class TaskAttempt implements RunningTask {
  readonly version: string;
  readonly done: Promise<void>;
  readonly #note: Note = {};
  /** What takes the answer to each open question. */
  readonly #waiting = new Map<string, (answer: unknown) => void>();
  #unpublished = false;

  constructor(
    readonly id: string,
    private readonly task: TaskRecord,
    private readonly call: CheckedCall,
    readonly execution: Execution,
    private readonly claim: Claim,
  ) {
    this.version = claim.fence.version;
    claim.note = this.#note;
    call.request.engine.runningTasks.set(id, this);
    this.done = this.#run();
  }

  async sync(): Promise<void> {
    if (this.#unpublished) {
      this.#unpublished = false;
      this.#note.at = Date.now();
      await this.claim.renew(this.execution);
    }
    const mail = await this.call.request.scope.get<Mail>(keysOf(this.id).mail).catch(() => {});
    if (mail?.value.cancel) this.execution.stop("cancelled");
    for (const [key, answer] of Object.entries(mail?.value.answers ?? {})) {
      this.#waiting.get(key)?.(answer);
    }
  }

  async #run(): Promise<void> {
    const { id, task, call, execution, claim } = this;
    const { runningTasks } = call.request.engine;
    const syncing = setInterval(() => void this.sync(), SYNC_MS);
    try {
      await runClaimed({
        call,
        execution,
        claim,
        parts: { idempotencyKey: task.key, progress: this.#progress, ask: this.#ask },
        save: (result) => putTask(id, task, { status: "completed", result }),
      });
    } catch (error) {
      if (error instanceof NotSavedYet) call.request.explain(error);
      else await claim.release(this.#afterFailure(error)).catch(() => {});
    } finally {
      clearInterval(syncing);
      if (runningTasks.get(id) === this) runningTasks.delete(id);
      execution.end();
      call.request.log("task");
    }
  }

  /** A record that is left "working", without a lease, runs again when somebody next looks. */
  #afterFailure(error: unknown): Write[] {
    const { id, task } = this;
    const { request } = this.call;
    const refusal = request.explain(task.isWrite ? writeFailure(request, error) : error);
    if (!task.isWrite && error instanceof StoreUnavailable) return [putTask(id, task)];
    if (!task.isWrite && error instanceof Stopped && error.reason !== "timeout") {
      // It was stopped through no fault of its own, so this attempt does not count.
      return [putTask(id, { ...task, attempts: task.attempts - 1 })];
    }
    const known = [ToolError, OutcomeUnknown, Refusal, StoreUnavailable];
    const ending = known.some((kind) => error instanceof kind)
      ? putTask(id, task, { status: "completed", result: errorResult(refusal) })
      : putTask(id, task, { status: "failed", error: refusal.message });
    return error instanceof NotWritten && task.keyRecord
      ? [ending, { key: task.keyRecord }]
      : [ending];
  }

  readonly #progress: ToolContext["progress"] = (done, total, message) => {
    this.call.progress?.report(done, total, message);
    this.#note.progress = [done, total, message && shortText(message)];
    this.#unpublished = true;
  };

  readonly #ask = async <Form extends z.ZodObject>(
    question: string,
    form: Form,
  ): Promise<z.output<Form> | undefined> => {
    const { request } = this.call;
    if (!this.task.canAsk) {
      const message = `${this.task.tool} has a question for the user, and this client has not offered a way to ask it (MCP elicitation). It stopped there, and what it did before is not undone.`;
      throw new MidwayError(message);
    }
    let mistakes = "";
    for (let tries = 0; tries < MAX_WRONG_ANSWERS; tries++) {
      // A form cannot show every rule of its schema, so the user is told which one they broke.
      const message = mistakes
        ? `${question}\n\nThat answer was not accepted. ${mistakes}`
        : question;
      const answer = await this.#answerTo(request.engine.questionOf(shortText(message), form));
      if (answer?.action !== "accept") return undefined;
      const parsed = await form.safeParseAsync(answer.content ?? {});
      if (parsed.success) return parsed.data;
      mistakes = parsed.error.issues
        .map(({ path, message }) => (path.length ? `${path.join(".")}: ${message}` : message))
        .join("; ");
    }
    throw new MidwayError(
      `${this.task.tool} got ${MAX_WRONG_ANSWERS} answers that do not fit its question (${mistakes}). It stopped there, and what it did before is not undone.`,
    );
  };

  async #answerTo(params: Question): Promise<Partial<Answer> | null> {
    const key = randomId();
    const { signal } = this.execution;
    const questions = (this.#note.questions ??= {});
    questions[key] = { method: "elicitation/create", params };
    this.#unpublished = true;
    queueMicrotask(() => void this.sync()); // after any questions asked together with this one

    const stopWaiting = (): void => this.#waiting.get(key)?.(undefined);
    signal.addEventListener("abort", stopWaiting);
    const answer = (await new Promise<unknown>((resolve) => {
      this.#waiting.set(key, resolve);
      if (signal.aborted) stopWaiting();
    })) as Partial<Answer> | null;
    signal.removeEventListener("abort", stopWaiting);
    this.#waiting.delete(key);
    delete questions[key];
    this.execution.throwIfStopped();
    return answer;
  }
}
