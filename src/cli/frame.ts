import { Command, CommanderError } from "commander";
import {
  CommandError,
  InterruptedError,
  messageOf,
  StepError,
  UsageError,
} from "../core/errors.js";
import { listChanges, type Plan } from "../core/plan.js";
import { catchSignals, interruption } from "../system/interrupt.js";
import { manifest } from "../system/own-package.js";
import type { EditOptions } from "../commands/editing.js";
import { jsonText } from "../core/json.js";

export interface CommonFlags {
  json?: boolean;
  dryRun?: boolean;
  yes?: boolean;
}

/** For a flag that may be repeated. */
export const collect = (value: string, earlier: string[] = []): string[] => [...earlier, value];

/** A command with the flags that all share. One that `writes` also gets --dry-run and --yes. */
export function command(name: string, description: string, { writes = true } = {}): Command {
  const result = new Command(name).description(description);
  result.optionsGroup("Common options:");
  if (writes) {
    result.option("-y, --yes", "ask nothing: take the defaults");
    result.option("--dry-run", "show what would change, and write nothing");
  }
  result.option("--json", "print one JSON document on stdout, and all else on stderr");
  return result.optionsGroup("Options:");
}

/** How many words follow `--`. Commander gives those before and after it as one list. */
export function countAfterDashes(): number {
  const dashes = process.argv.indexOf("--");
  return dashes < 0 ? 0 : process.argv.length - dashes - 1;
}

/** Whether questions may be asked. */
export const isInteractive = (flags: CommonFlags): boolean =>
  Boolean(process.stdin.isTTY && process.stdout.isTTY) &&
  !flags.yes &&
  !flags.json &&
  /^(|0|false)$/i.test(process.env.CI ?? "");

/** The edge that the questions draw on the left. All that follows them stays inside it. */
export interface Frame {
  bar: string;
  end: string;
}

let frame: Frame | undefined;

/** False if it is open already. */
export function openFrame(edges: Frame): boolean {
  const isNew = !frame;
  frame = edges;
  return isNew;
}

export function closeFrame(lastLine = ""): void {
  if (frame) process.stdout.write(`${frame.bar}\n${frame.end}  ${lastLine}\n`);
  frame = undefined;
}

export const framed = (text: string): string =>
  frame ? text.replace(/^/gm, `${frame.bar}  `) : text;

/** Prints a line for people. With --json it goes to stderr. */
export function say(flags: CommonFlags, text: string): void {
  (flags.json ? process.stderr : process.stdout).write(`${framed(text)}\n`);
}

/** What every command that writes needs to know. */
export const writeOptions = ({ dryRun }: CommonFlags): EditOptions => ({
  cwd: process.cwd(),
  command: process.argv.slice(2),
  dryRun,
  notify: (message) => console.error(framed(message)),
});

/** Ends a command: `text` for people, `result` for --json, and exit code 1 unless it is ok. */
export function finish<R extends { ok: boolean }>(flags: CommonFlags, result: R, text = ""): void {
  if (text) say(flags, text);
  closeFrame(result.ok ? "Done." : "Not finished.");
  if (flags.json) process.stdout.write(jsonText(result));
  process.exitCode = result.ok ? 0 : 1;
}

/** The JSON fields that every writing command has. */
export const planFields = (flags: CommonFlags, plan: Plan) => ({
  dryRun: Boolean(flags.dryRun),
  directory: plan.root,
  changes: listChanges(plan),
});

/** One line for each change of a plan, leaving out our own bookkeeping. */
export function planText(flags: CommonFlags, plan: Plan): string {
  const lines = plan.changes
    .filter(({ path }) => !path.startsWith(".mcp-gen/"))
    .map(({ action, path }) => `  ${action}  ${path}`);
  return [...lines, ...(flags.dryRun ? ["Dry run: nothing was written."] : [])].join("\n");
}

function asCommandError(error: unknown): CommandError {
  if (error instanceof InterruptedError) return error;
  if (interruption.aborted) return interruption.reason;
  if (error instanceof CommandError) return error;
  if (!(error instanceof CommanderError)) {
    console.error(error);
    return new StepError(`Unexpected error: ${messageOf(error)}`);
  }
  const isHelp = error.code === "commander.help";
  return new UsageError(isHelp ? "Name a command." : error.message.replace(/^error: /, ""));
}

/** Runs a program, and turns whatever it throws into a message and an exit code. */
export async function main(program: Command): Promise<void> {
  catchSignals();
  // Until a command has finished, the process must not look as if it had succeeded.
  process.exitCode = 1;
  for (const stream of [process.stdout, process.stderr]) {
    // A closed pipe, as after `| head`, must not stop the command half-way.
    stream.on("error", () => {});
  }
  program.optionsGroup("Options:").version(manifest.version);
  for (const each of [program, ...program.commands]) {
    each.exitOverride().configureOutput({ outputError: () => {} });
  }
  try {
    await program.parseAsync();
  } catch (thrown) {
    if (thrown instanceof CommanderError && thrown.exitCode === 0) return finish({}, { ok: true });
    const error = asCommandError(thrown);
    const end = process.argv.indexOf("--");
    const json = process.argv.slice(0, end < 0 ? undefined : end).includes("--json");
    const label = error instanceof InterruptedError ? "" : "Error: ";
    console.error(framed(label + error.message));
    finish({ json }, { ...error.details, ok: false, error: error.message });
    process.exitCode = error.exitCode;
  }
}
