import { pairOf } from "../../call/values.js";
import { call, type PreparedCall } from "../../commands/call.js";
import { CommandError, InterruptedError, UsageError } from "../../core/errors.js";
import { shellWord } from "../../core/text.js";
import { interruption } from "../../system/interrupt.js";
import { parseArguments } from "../check/options.js";
import { countAfterDashes, finish } from "../frame.js";
import { remark } from "../remark.js";
import type { ServerFlags } from "../server-flags.js";
import { serverOptions } from "../server-options.js";
import { answerer } from "./ask.js";
import { progressPrinter, resultText } from "./report.js";

interface CallFlags extends ServerFlags {
  args?: string;
  answer?: string[];
}

function splitAtDashes(words: string[]): { values: string[]; command: string[] } {
  const length = countAfterDashes();
  if (length > words.length) throw new UsageError("Name the tool before the --.");
  const at = words.length - length;
  return { values: words.slice(0, at), command: words.slice(at) };
}

export async function run(tool: string, words: string[], flags: CallFlags): Promise<void> {
  const { values, command } = splitAtDashes(words);
  const request = { tool, args: parseArguments("--args", flags.args), pairs: values.map(pairOf) };
  const sent: Partial<PreparedCall> & { jobId?: string } = {};
  let wasCancelled = false;

  const report = await call(request, {
    ...serverOptions(command, flags),
    dryRun: flags.dryRun,
    answer: answerer(flags, (flags.answer ?? []).map(pairOf), () => (wasCancelled = true)),
    onProgress: progressPrinter(),
    onPrepared(prepared) {
      const { idempotencyKey: key } = Object.assign(sent, prepared);
      if (key) remark(`To retry this call, pass idempotency_key=${shellWord(key)}`);
    },
    onJob(id) {
      sent.jobId = id;
      remark(`Waiting for the job. To come back to it, call get_job job_id=${shellWord(id)}`);
    },
  }).catch((error: unknown) => {
    // A script needs the key most when the call did not end.
    if (interruption.aborted) throw new InterruptedError("Interrupted.", sent);
    if (error instanceof CommandError) Object.assign(error.details, sent);
    throw error;
  });

  const fields = { ...report, jobId: sent.jobId, dryRun: Boolean(flags.dryRun) };
  if (wasCancelled) throw new InterruptedError("Cancelled.", fields);
  if (flags.json) return finish(flags, fields);
  const wouldSend = `Would call ${tool} with ${JSON.stringify(report.arguments, null, 2)}`;
  finish(flags, fields, report.result ? resultText(report.result) : wouldSend);
  if (report.stderr) remark(`The server's stderr:\n${report.stderr}`);
}
