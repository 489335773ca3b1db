import fc from "fast-check";

const READY = Promise.resolve();
/** Far more than any run needs, unless something spins or waits for good. */
const MAX_EVENTS = 500_000;

/**
 * Time, chance and order, all from one seed. Everything that happens is a timer. The clock jumps
 * to the next that is due, and fast-check's scheduler orders those that are due together.
 */
export class World {
  now = Date.UTC(2026, 0, 1);
  /** The first broken promise. It ends the run. */
  violation;
  /** Until when some fault is at work. What began after that has no excuse. */
  troubledUntil = 0;
  #state;
  #ids = 0;
  #scheduler;
  /** The timers of each instant, and those instants, latest first. */
  #timers = new Map();
  #instants = [];

  /** With `trace`, an array, each step is described in it. */
  constructor(seed, trace) {
    [[this.#scheduler, this.#state]] = fc.sample(
      fc.tuple(fc.scheduler(), fc.noBias(fc.integer({ min: 1 }))),
      { seed, numRuns: 1 },
    );
    const start = this.now;
    this.note = trace && ((text) => trace.push(`${this.now - start} ms: ${text}`));
  }

  /** Xorshift. A draw through fast-check would cost more than the step that it decides. */
  random() {
    this.#state ^= this.#state << 13;
    this.#state ^= this.#state >>> 17;
    this.#state ^= this.#state << 5;
    return (this.#state >>> 0) / 2 ** 32;
  }

  chance = (probability) => this.random() < probability;
  below = (limit) => Math.floor(this.random() * limit);
  pick = (choices) => choices[this.below(choices.length)];
  newId = () => `id${++this.#ids}`;

  fail(violation) {
    this.note?.(`VIOLATION: ${violation}`);
    this.violation ??= violation;
  }

  trouble(ms = 0) {
    this.troubledUntil = Math.max(this.troubledUntil, this.now + ms);
  }

  /** A timer of a `process` waits while that is frozen, and is lost when it dies. */
  after(ms, run, process) {
    return this.#add(this.now + ms, { run, process, cancelled: false, everyMs: 0 });
  }

  every(ms, run, process) {
    return this.#add(this.now + ms, { run, process, cancelled: false, everyMs: ms });
  }

  sleep(ms, process) {
    return new Promise((resolve) => this.after(ms, resolve, process));
  }

  /** Lets time pass until `story` has ended, or a promise is broken. */
  run(story) {
    let events = 0;
    return new Promise((resolve, reject) => {
      let ended = false;
      story.then(() => (ended = true), reject);
      const step = () => {
        if (ended || this.violation) return resolve();
        if (++events > MAX_EVENTS || !this.#next()) this.fail("The run never ends.");
        afterMicrotasks();
      };
      // A tick that is queued from a microtask runs once no other microtask is left.
      const queueTick = () => process.nextTick(step);
      const afterMicrotasks = () => void READY.then(queueTick);
      afterMicrotasks();
    });
  }

  #add(at, timer) {
    const together = this.#timers.get(at);
    if (together) {
      together.push(timer);
    } else {
      this.#timers.set(at, [timer]);
      this.#instants.splice(this.#instants.findLastIndex((other) => other > at) + 1, 0, at);
    }
    return timer;
  }

  /** Fires one timer. False if none is left. */
  #next() {
    const scheduler = this.#scheduler;
    while (scheduler.count() === 0 || this.#instants.at(-1) === this.now) {
      if (this.#instants.length === 0) return false;
      this.now = this.#instants.pop();
      const due = this.#timers.get(this.now).filter((timer) => !timer.cancelled);
      this.#timers.delete(this.now);
      if (due.length === 1 && scheduler.count() === 0) {
        this.#fire(due[0]);
        return true;
      }
      for (const timer of due) void scheduler.schedule(READY).then(() => this.#fire(timer));
    }
    void scheduler.waitOne();
    return true;
  }

  #fire(timer) {
    const { process, everyMs } = timer;
    if (timer.cancelled || process?.dead) return;
    if (process?.frozenUntil > this.now) return void this.#add(process.frozenUntil, timer);
    if (everyMs) this.#add(this.now + everyMs, timer);
    timer.run();
  }
}
