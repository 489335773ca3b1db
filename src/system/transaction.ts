// Makes a command's writes in a folder all or nothing, even across `kill -9`: it holds the folder's
// lock from its first read, and records how to undo its plan before its first write.
import { randomUUID } from "node:crypto";
import { existsSync, mkdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { StepError, UsageError } from "../core/errors.js";
import { parseObject } from "../core/json.js";
import { isProjectPath, type Plan } from "../core/plan.js";
import { applyPlan, isApplied, isPending, type Undo, undoChanges } from "./apply.js";
import { readText } from "./files.js";
import { touchLock, withLock } from "./lock.js";
import { removeTemporary, writeText } from "./write.js";

/** It exists while a command runs, and after one was killed. */
const undoFolder = (root: string): string => join(root, ".mcp-gen.undo");
const ownerFile = (root: string): string => join(undoFolder(root), "owner");
const journalFile = (root: string): string => join(undoFolder(root), "journal.json");

/** Writes a plan whose paths all lie in the folder. A transaction has at most one. */
export type Save = (plan: Plan) => void;

export interface TransactionOptions {
  /** The words of the command line, by which a second run is known. */
  command: string[];
  dryRun?: boolean;
  notify(message: string): void;
}

/** Whether a command is writing in this folder, or was killed at it. */
export const isBeingWritten = (root: string): boolean => existsSync(journalFile(root));

export async function transaction<T>(
  root: string,
  options: TransactionOptions,
  work: (save: Save) => T | Promise<T>,
): Promise<T> {
  const { command, dryRun, notify } = options;
  if (dryRun) {
    if (isBeingWritten(root)) notify(`Another command has not finished writing in ${root}.`);
    return work((plan) => applyPlan(plan, { dryRun }));
  }

  const owner = `${process.pid} ${randomUUID()}`;
  const isOwner = () => readText(ownerFile(root)) === owner;
  function checkOwner(): void {
    if (isOwner()) return;
    throw new StepError(
      `This command stood still for so long that another took over ${root}. Run it again.`,
    );
  }

  const save: Save = (plan) =>
    applyPlan(plan, {
      beforeWrite: checkOwner,
      // It holds the text of .env.
      onStart: (undo) => writeText(journalFile(root), JSON.stringify({ command, undo }), 0o600),
      onUndone: () => rmSync(journalFile(root), { force: true }),
    });

  const isHolderAlive = () => isAlive(Number.parseInt(readText(ownerFile(root)) ?? ""));
  const lock = join(root, ".mcp-gen.lock");
  return withLock(lock, { notify, isHolderAlive }, async () => {
    mkdirSync(undoFolder(root), { recursive: true });
    writeText(join(undoFolder(root), ".gitignore"), "*\n");
    writeText(ownerFile(root), owner);
    recover(root, options);
    let hasFailed = true;
    try {
      const result = await work(save);
      hasFailed = false;
      return result;
    } finally {
      // After a failure, a journal that is still there has something to undo.
      if (isOwner() && !(hasFailed && isBeingWritten(root))) {
        // Once its owner's file is gone, a lock that was not touched lately looks abandoned.
        touchLock(lock);
        rmSync(journalFile(root), { force: true });
        rmSync(undoFolder(root), { recursive: true });
      }
    }
  });
}

function isAlive(pid: number): boolean {
  try {
    return pid !== process.pid && process.kill(pid, 0);
  } catch {
    return false;
  }
}

function readJournal(root: string): { command: unknown; undo: Undo[] } {
  const file = journalFile(root);
  const { command, undo } = parseObject(file, readText(file));
  if (Array.isArray(undo) && undo.every((step) => isProjectPath(step?.path))) {
    return { command, undo };
  }
  throw new UsageError(`${file} is damaged. Delete its folder and try again.`);
}

/** Undoes what a killed command wrote, so that this one starts from a whole project. */
function recover(root: string, { command, notify }: TransactionOptions): void {
  if (!isBeingWritten(root)) return;
  const { command: killed, undo } = readJournal(root);
  const edited = undo.filter((step) => !isApplied(root, step) && !isPending(root, step));
  const isWhole = !undo.some((step) => isPending(root, step));
  // A command that was killed after its last write may still owe the user its report.
  const isRerun = JSON.stringify(killed) === JSON.stringify(command);
  const paths = (steps: Undo[]) => steps.map(({ path }) => path).join(", ");

  if (edited.length === 0 && (!isWhole || isRerun)) {
    undoChanges(root, undo);
    const advice = isRerun ? "" : " Run it again if you still want them.";
    notify(`An earlier command was stopped half-way, so its changes were undone.${advice}`);
  } else if (!isWhole) {
    for (const { path, text } of undo) removeTemporary(join(root, path), [text]);
    const missing = undo.filter((step) => isPending(root, step));
    notify(
      `An earlier command was stopped half-way. Nothing was undone, because you have since changed ${paths(edited)}. It did not get to: ${paths(missing)}. Run an upgrade again as it was; after another command, finish or undo its work by hand.`,
    );
  }
  rmSync(journalFile(root));
}
