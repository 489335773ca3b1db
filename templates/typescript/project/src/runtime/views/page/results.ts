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
const JOB_POLL_MS = 1000;

/** The server words these two refusals for a model, so a person gets other words. */
function errorOf(message: string): CallError {
  if (message.includes("needs the user's confirmation")) {
    return new CallError(NEEDS_CONFIRMATION, false);
  }
  if (message.startsWith("The outcome is unknown")) return new CallError(OUTCOME_UNKNOWN, false);
  return new CallError(message.replace(/^MCP error -?\d+: /, "") || "The call failed.");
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
    if (result.isError) throw errorOf(texts.join("\n"));
    if (result.inputRequests) throw new CallError(NEEDS_CONFIRMATION, false);

    const output = result.structuredContent ? withoutNotice(result) : fromTexts(texts, result);
    const jobId = (output as { job_id?: unknown } | undefined)?.job_id;
    const notice = jobId ? texts.slice(1).join(" ") : "";
    if (notice.includes("The job was cancelled")) {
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
function fromTexts(texts: string[], { _meta }: Result): unknown {
  const [first = ""] = texts;
  try {
    if (/^[[{]/.test(first)) return JSON.parse(first);
  } catch {
    // It is plain text that starts with a bracket.
  }
  return (_meta?.["idempotency/replay"] ? texts.slice(0, -1) : texts).join("\n");
}
