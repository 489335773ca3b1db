import { existsSync, mkdirSync, rmdirSync, statSync, utimesSync } from "node:fs";
import { dirname } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { lock } from "proper-lockfile";
import { messageOf, UsageError } from "../core/errors.js";
import { interruption } from "./interrupt.js";
import { removeEmpty } from "./write.js";

// The holder touches its lock every second. A process that lives gets longer: it may only be busy.
const abandonedAfterMs = { dead: 5000, alive: 60_000 };
const quietWaitMs = 1000;

export interface LockOptions {
  /** Hears what the user should know while the command runs. */
  notify(message: string): void;
  isHolderAlive?(): boolean;
}

/**
 * Runs `work` while no other command holds the lock at `path`. The lock is an empty folder, which
 * git never lists.
 */
export async function withLock<T>(
  path: string,
  { notify, isHolderAlive }: LockOptions,
  work: () => T | Promise<T>,
): Promise<T> {
  let newFolder: string | undefined;
  let release: (() => Promise<void>) | undefined;
  let tellAt = Date.now() + quietWaitMs;
  let missing = 0;
  while (!release) {
    interruption.throwIfAborted();
    try {
      const made = mkdirSync(dirname(path), { recursive: true });
      newFolder ??= made;
      await removeIfAbandoned(path, isHolderAlive);
      release = await take(path, Infinity);
    } catch (error) {
      const { code } = error as NodeJS.ErrnoException;
      // ENOENT can mean that the last holder has just removed the folder that it made for the lock.
      if (code !== "ELOCKED" && (code !== "ENOENT" || ++missing > 3)) {
        throw new UsageError(`Cannot write in ${dirname(path)}: ${messageOf(error)}`);
      }
      if (Date.now() > tellAt) {
        notify(`Waiting for another command to finish in ${dirname(path)}…`);
        tellAt = Infinity;
      }
      await sleep(20 + Math.random() * 40);
    }
  }
  try {
    return await work();
  } finally {
    await release().catch(() => {});
    if (newFolder) removeEmpty(dirname(path), newFolder);
  }
}

/** Shows that the holder of this lock is at work, however long it has stood still. */
export function touchLock(path: string): void {
  const now = new Date();
  if (existsSync(path)) utimesSync(path, now, now);
}

function take(path: string, staleMs: number): Promise<() => Promise<void>> {
  return lock(path, {
    lockfilePath: path,
    realpath: false,
    update: 1000,
    stale: staleMs,
    // The checks before each write notice a lock that was lost.
    onCompromised: () => {},
  });
}

/**
 * Waiters take turns at this. Otherwise two could find the lock abandoned, and the second would
 * remove the one that the first has just taken.
 */
async function removeIfAbandoned(path: string, isHolderAlive?: () => boolean): Promise<void> {
  function isAbandoned(): boolean {
    const afterMs = abandonedAfterMs[isHolderAlive?.() ? "alive" : "dead"];
    const touched = statSync(path, { throwIfNoEntry: false })?.mtimeMs;
    return touched !== undefined && touched < Date.now() - afterMs;
  }
  if (!isAbandoned()) return;
  const endTurn = await take(`${path}.turn`, abandonedAfterMs.dead);
  try {
    if (isAbandoned()) rmdirSync(path);
  } finally {
    await endTurn();
  }
}
