// Turns what the host relays into a tool's output, or into an error that a person can read.
import type { App } from "@modelcontextprotocol/ext-apps";

type Result = Awaited<ReturnType<App["callServerTool"]>>;

/** Why a call gave no output. Its message is meant for the user. */
export class CallError extends Error {
  constructor(
    message: string,
    /** False if the same call from this view would only fail again. */
    readonly canRetry: boolean = true,
  ) {
    super(message);
  }
}

const NEEDS_CONFIRMATION =
  "This needs your confirmation, and a view cannot ask for it. Nothing was done. Ask for it in the chat, in an app that can show confirmations.";
const OUTCOME_UNKNOWN = "This may or may not have been carried out. Check before you do it again.";
const RESULT_MISSING = "This was carried out, but its result cannot be shown. Do not do it again.";
const STILL_RUNNING = "This is still under way. Try again in a moment to see its result.";
const JOB_POLL_MS = 1000;

/** The server words these for a model. Only a message's start counts: the rest may quote any text. */
const REWORDED: [start: RegExp, message: string, canRetry: boolean][] = [
  [/^\S+ needs the user's confirmation, and this client/, NEEDS_CONFIRMATION, false],
  [/^The outcome is unknown/, OUTCOME_UNKNOWN, false],
  [/^The operation was carried out/, RESULT_MISSING, false],
  [/^The first call with this idempotency_key is still running/, STILL_RUNNING, true],
];

/** An error that is stored under its key would be the answer to every retry. */
function errorOf(sent: string, isStored: boolean = false): CallError {
  const text = sent.replace(/^(MCP error -?\d+: )+/, "") || "The call failed.";
  const [, message = text, canRetry = !isStored] =
    REWORDED.find(([start]) => start.test(text)) ?? [];
  return new CallError(message, canRetry);
}

export async function callTool(app: App, name: string, args: object): Promise<unknown> {
  return outputOf(app, await send(app, name, args));
}

function send(app: App, name: string, args: object): Promise<Result> {
  return app.callServerTool({ name, arguments: { ...args } }).catch((error: Error) => {
    throw errorOf(error.message);
  });
}

/** A tool's output. If the result stands for a job that is still working, this waits for it. */
export async function outputOf(app: App, first: Result): Promise<unknown> {
  let result = first;
  for (;;) {
    const texts = result.content.flatMap((block) => (block.type === "text" ? block.text : []));
    if (result.isError) throw errorOf(ownText(texts, result), isReplay(result));
    if (result.inputRequests) throw new CallError(NEEDS_CONFIRMATION, false);

    const output = result.structuredContent ? withoutNotice(result) : fromTexts(texts, result);
    const { job_id: jobId, status } = output as { job_id?: unknown; status?: unknown };
    // A tool's own output may have these fields too, but it comes without the runtime's notice.
    const notice = jobId ? texts.slice(1).join(" ") : "";
    if (status === "cancelled" && notice.includes("The job was cancelled")) {
      throw new CallError("The job was cancelled. What it had already done is not undone.", false);
    }
    if (!notice.includes("Call get_job")) return output;
    await new Promise((resolve) => setTimeout(resolve, JOB_POLL_MS));
    result = await send(app, "get_job", { job_id: jobId });
  }
}

/** `_notice` is the runtime's word to the model, and no part of the output. */
function withoutNotice({ structuredContent }: Result): object {
  const { _notice, ...output } = structuredContent as Record<string, unknown>;
  return output;
}

/** A tool with `media`, or with no `output`, sends an object as JSON in its first text. */
function fromTexts(texts: string[], result: Result): unknown {
  const [first = ""] = texts;
  try {
    if (/^[[{]/.test(first)) return JSON.parse(first);
  } catch {
    // It is plain text that starts with a bracket.
  }
  return ownText(texts, result);
}

/** A replay's last text is a notice for the model. */
function ownText(texts: string[], result: Result): string {
  return (isReplay(result) ? texts.slice(0, -1) : texts).join("\n");
}

function isReplay({ _meta }: Result): boolean {
  return _meta?.["idempotency/replay"] !== undefined;
}
