import type Database from "libsql";

type Mode = "read" | "write";

interface Job {
  mode: Mode;
  giveUpAt: number;
  work: () => unknown;
  resolve: (result: never) => void;
  reject: (error: unknown) => void;
}

export type Transact = <T>(mode: Mode, waitMs: number, work: () => T) => Promise<T>;

// Each takes its lock at once, so that no prepared statement ever finds the file busy: libsql
// leaves such a statement half run.
const BEGIN = { read: "BEGIN; PRAGMA schema_version", write: "BEGIN EXCLUSIVE" };

/**
 * Runs work under the file's lock. All that is waiting shares one transaction, and so one flush to
 * disk. The journal stays SQLite's default: libsql lacks a fix that WAL needs across processes.
 */
export function transactions(db: Database.Database): Transact {
  // SQLite's own wait stops the whole process, so it is short and the rest is ours.
  db.exec("PRAGMA busy_timeout = 5");
  let waiting: Job[] = [];

  function runTogether(jobs: Job[]): void {
    if (!db.open) throw new Error("it is closed");
    try {
      db.exec(BEGIN[jobs.some((job) => job.mode === "write") ? "write" : "read"]);
      const results = jobs.map((job) => job.work());
      db.exec("COMMIT");
      jobs.forEach((job, index) => job.resolve(results[index] as never));
    } finally {
      // Any use of a closed libsql connection aborts the process.
      if (db.open && db.inTransaction) db.exec("ROLLBACK");
    }
  }

  function run(jobs: Job[]): void {
    try {
      runTogether(jobs);
    } catch (error) {
      const busy = (error as { code?: string }).code === "SQLITE_BUSY";
      const reads = jobs.filter((job) => job.mode === "read");
      const writes = jobs.filter((job) => job.mode === "write");
      if (!busy && jobs.length > 1) {
        // A write that fails, as on a full disk, must not take the other jobs with it.
        for (const job of jobs) run([job]);
      } else if (reads.length > 0 && writes.length > 0) {
        run(reads);
        run(writes);
      } else {
        for (const job of jobs) {
          if (busy && performance.now() < job.giveUpAt) waiting.push(job);
          else job.reject(error);
        }
      }
    }
  }

  function flush(): void {
    const jobs = waiting;
    waiting = [];
    run(jobs);
    if (waiting.length > 0) setTimeout(flush, 1 + Math.random() * 10);
  }

  return (mode, waitMs, work) =>
    new Promise((resolve, reject) => {
      const job = { mode, giveUpAt: performance.now() + waitMs, work, resolve, reject };
      if (waiting.push(job) === 1) setImmediate(flush);
    });
}
