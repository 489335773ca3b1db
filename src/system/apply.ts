import { dirname, resolve } from "node:path";
import fs from "fs-extra";
import { messageOf, StepError, UsageError } from "../core/errors.js";
import type { Change, Plan } from "../core/plan.js";
import { nearestExisting, readText } from "./files.js";
import { removeEmpty, removeTemporary, writeText } from "./write.js";

const maxListed = 12;

function obstacle(root: string, change: Change): string | undefined {
  const path = resolve(root, change.path);
  if (change.action !== "create") {
    return readText(path) === change.before ? undefined : `${change.path} changed meanwhile`;
  }
  const parent = nearestExisting(dirname(path));
  if (fs.existsSync(parent) && !fs.statSync(parent).isDirectory()) {
    return `${parent} is a file, not a folder`;
  }
  // lstat also sees a link that leads nowhere.
  if (fs.lstatSync(path, { throwIfNoEntry: false })) return `${change.path} already exists`;
  return undefined;
}

/** Refuses a plan that would overwrite anything it does not know about. */
export function checkPlan({ root, changes }: Plan): void {
  const seen = new Set<string>();
  const obstacles = new Set<string>();
  for (const change of changes) {
    const problem = seen.has(change.path)
      ? `${change.path} would be written twice`
      : obstacle(root, change);
    if (problem) obstacles.add(problem);
    seen.add(change.path);
  }
  if (obstacles.size === 0) return;
  const lines = [...obstacles];
  if (lines.length > maxListed)
    lines.splice(maxListed - 1, Infinity, `and ${lines.length - maxListed + 1} more`);
  const list = lines.map((line) => `  ${line}\n`).join("");
  throw new UsageError(
    `Nothing was written in ${root}:\n${list}Move what is in the way, or choose another name.`,
  );
}

/** One change, with all that it takes to reverse it. An absent text means an absent file. */
export interface Undo {
  path: string;
  before?: string;
  text?: string;
  /** The permissions before. */
  mode?: number;
  /** How many of the folders above the file are new. */
  newFolders: number;
}

function undoOf(root: string, change: Change): Undo {
  const path = resolve(root, change.path);
  let newFolders = 0;
  for (let folder = dirname(path); !fs.existsSync(folder); folder = dirname(folder)) newFolders++;
  return {
    path: change.path,
    before: change.action === "create" ? undefined : change.before,
    text: change.action === "delete" ? undefined : change.text,
    mode: change.action === "create" ? undefined : fs.statSync(path).mode,
    newFolders,
  };
}

// Not `readText`, which throws on a folder or a binary file: here those simply do not match.
function holds(path: string, text: string | undefined): boolean {
  if (!fs.existsSync(path)) return text === undefined;
  return fs.statSync(path).isFile() && fs.readFileSync(path, "utf8") === text;
}

export const isApplied = (root: string, { path, text }: Undo): boolean =>
  holds(resolve(root, path), text);

export const isPending = (root: string, { path, before }: Undo): boolean =>
  holds(resolve(root, path), before);

function put(path: string, text: string | undefined, mode?: number): void {
  if (text === undefined) return fs.unlinkSync(path);
  fs.ensureDirSync(dirname(path));
  writeText(path, text, mode);
}

/** Reverses those of the changes that are on disk. It can be interrupted and run again. */
export function undoChanges(root: string, undo: Undo[]): void {
  for (const step of undo.toReversed()) {
    const path = resolve(root, step.path);
    removeTemporary(path, [step.text, step.before]);
    if (isApplied(root, step)) put(path, step.before, step.mode);
    if (step.newFolders) removeEmpty(dirname(path), resolve(path, "../".repeat(step.newFolders)));
  }
}

export interface ApplyOptions {
  dryRun?: boolean;
  /** Throws if this process may no longer write. */
  beforeWrite?(): void;
  onStart?(undo: Undo[]): void;
  /** After a write has failed, and all before it has been reversed. */
  onUndone?(): void;
}

/** Applies all of a plan or none of it. It is synchronous, so Ctrl-C cannot land half-way. */
export function applyPlan(plan: Plan, options: ApplyOptions = {}): void {
  const { root, changes } = plan;
  const { dryRun, beforeWrite, onStart, onUndone } = options;
  checkPlan(plan);
  if (dryRun || changes.length === 0) return;
  const undo = changes.map((change) => undoOf(root, change));

  function attempt(path: string, begun: number, write: () => void): void {
    beforeWrite?.();
    try {
      write();
    } catch (error) {
      undoChanges(root, undo.slice(0, begun));
      onUndone?.();
      throw new StepError(`Cannot write ${path}: ${messageOf(error)}. Nothing was changed.`);
    }
  }

  attempt(root, 0, () => onStart?.(undo));
  for (const [index, change] of changes.entries()) {
    const path = resolve(root, change.path);
    const mode = change.action === "delete" ? undefined : change.mode;
    attempt(path, index + 1, () => put(path, undo[index]!.text, mode));
  }
  // Git keeps no empty folder, so neither do we.
  for (const { action, path } of changes) {
    const [top = "", ...below] = path.split("/");
    if (action === "delete" && top && below[0]) {
      removeEmpty(dirname(resolve(root, path)), resolve(root, top));
    }
  }
}
