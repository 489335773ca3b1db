import { dirname, resolve } from "node:path";
import fs from "fs-extra";
import { messageOf, StepError, UsageError } from "../core/errors.js";
import type { Change, Plan } from "../core/plan.js";
import { readText } from "./files.js";

const maxListed = 12;

function obstacle(root: string, change: Change): string | undefined {
  const path = resolve(root, change.path);
  if (change.action !== "create") {
    return readText(path) === change.before ? undefined : `${change.path} changed meanwhile`;
  }
  let parent = dirname(path);
  while (!fs.existsSync(parent) && parent !== dirname(parent)) parent = dirname(parent);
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

/** Replaces a file in one step, keeping its permissions and any link that leads to it. */
function replace(path: string, text: string): void {
  const target = fs.realpathSync(path);
  const temporary = `${target}.${process.pid}.tmp`;
  try {
    fs.writeFileSync(temporary, text, { mode: 0o600, flush: true });
    fs.chmodSync(temporary, fs.statSync(target).mode);
    fs.renameSync(temporary, target);
  } finally {
    fs.removeSync(temporary);
  }
}

function applyChange(path: string, change: Change, undo: (() => void)[]): void {
  if (change.action === "create") {
    const newFolder = fs.mkdirSync(dirname(path), { recursive: true });
    if (newFolder) undo.push(() => fs.removeSync(newFolder));
    const file = fs.openSync(path, "wx", change.mode);
    undo.push(() => fs.removeSync(path));
    try {
      fs.writeFileSync(file, change.text);
    } finally {
      fs.closeSync(file);
    }
  } else if (change.action === "update") {
    replace(path, change.text);
    undo.push(() => replace(path, change.before));
  } else {
    const { mode } = fs.statSync(path);
    fs.unlinkSync(path);
    undo.push(() => fs.writeFileSync(path, change.before, { mode }));
  }
}

/** Applies all of a plan or none of it. It is synchronous, so Ctrl-C cannot land half-way. */
export function applyPlan(plan: Plan, { dryRun = false }: { dryRun?: boolean } = {}): void {
  checkPlan(plan);
  if (dryRun) return;
  const undo: (() => void)[] = [];
  for (const change of plan.changes) {
    const path = resolve(plan.root, change.path);
    try {
      applyChange(path, change, undo);
    } catch (error) {
      for (const step of undo.reverse()) step();
      throw new StepError(`Cannot write ${path}: ${messageOf(error)}. Nothing was changed.`);
    }
  }
}
