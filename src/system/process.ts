import { execa, type Options, type ResultPromise } from "execa";
import { interruption } from "./interrupt.js";

// A package manager's scripts are grandchildren: only a signal to the whole group reaches them.
const useGroups = process.platform !== "win32";
const graceMs = 2000;

interface Child extends PromiseLike<unknown> {
  pid?: number;
  kill(signal: NodeJS.Signals): boolean;
}

const running = new Set<Child>();

function signal(child: Child, name: NodeJS.Signals): void {
  try {
    if (useGroups && child.pid) process.kill(-child.pid, name);
    else child.kill(name);
  } catch {
    // It has ended already.
  }
}

/** Ends a child of `start` and all that it started, and waits until it is gone. */
export async function stop(child: Child): Promise<void> {
  if (!running.has(child)) return;
  signal(child, "SIGTERM");
  const timer = setTimeout(() => signal(child, "SIGKILL"), graceMs);
  await child;
  clearTimeout(timer);
}

interruption.addEventListener("abort", () => running.forEach((child) => void stop(child)));
process.on("exit", () => running.forEach((child) => signal(child, "SIGKILL")));

/** An execa subprocess that never rejects, and is stopped on Ctrl-C and when we exit. */
export function start<const O extends Options = {}>(
  command: string,
  args: readonly string[],
  options?: O,
): ResultPromise<O> {
  interruption.throwIfAborted();
  const child = execa(command, args, { ...options, detached: useGroups, reject: false } as Options);
  running.add(child);
  void child.then(() => running.delete(child));
  return child as unknown as ResultPromise<O>;
}

export interface RunResult {
  ok: boolean;
  /** Undefined if the program could not start or was killed. */
  exitCode?: number;
  stdout: string;
  stderr: string;
  /** Both streams as they came, or why the program could not start. */
  output: string;
}

/** Runs a program to its end. It throws only when interrupted. */
export async function run(
  command: string,
  args: readonly string[],
  options: Pick<Options, "cwd" | "env" | "extendEnv" | "timeout"> = {},
): Promise<RunResult> {
  const { timeout, ...rest } = options;
  const child = start(command, args, { ...rest, stdin: "ignore", all: true });
  const timer = timeout ? setTimeout(() => void stop(child), timeout) : undefined;
  const { failed, exitCode, stdout = "", stderr = "", all, shortMessage = "" } = await child;
  clearTimeout(timer);
  interruption.throwIfAborted();
  return { ok: !failed, exitCode, stdout, stderr, output: all || shortMessage };
}
