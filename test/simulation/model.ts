// The promises of docs/guarantees.md, as a server that does one thing at a time would keep them.
// It sees bodies begin, the author's data change, and replies. It reads none of the engine's records.
import { createHash } from "node:crypto";

export const USERS = ["ann", "bo", "local"];
export const SEATS = 2;
export const START = { left: 5, right: 5, seats: [] };

/** What each `rerunnable` tool does to a user's state. With no `next`, it refuses. */
const RULES = {
  transfer({ left, right, seats }, { amount }) {
    if (amount > left || -amount > right) return { text: `Refused at ${left}/${right}` };
    const next = { left: left - amount, right: right + amount, seats };
    return { text: `Moved from ${left}/${right}`, next };
  },
  book({ left, right, seats }, { id, amount }) {
    if (seats.length === (amount > 0 ? SEATS : 0)) return { text: `Refused at [${seats}]` };
    const taken = amount > 0 ? [...seats, `seat/${id}`].sort() : seats.slice(1);
    return { text: `Booked beside [${seats}]`, next: { left, right, seats: taken } };
  },
};

const scopeOf = (user) => createHash("sha256").update(JSON.stringify(user)).digest("base64url");
const USER_OF_SCOPE = new Map(USERS.map((user) => [scopeOf(user), user]));

export class Model {
  operations = [];
  /** Each user's states, oldest first, and their data as the store holds it. */
  #users = new Map(USERS.map((user) => [user, { states: [START], data: new Map() }]));
  #forwarded = new Map();

  constructor(world) {
    this.world = world;
  }

  expect(holds, op, violation) {
    if (!holds) this.world.fail(`${op.tool} ${op.args.id} ${violation}`);
  }

  /** Whether a fault may have touched the operation. */
  troubled(op) {
    return this.world.troubledUntil >= op.beganAt;
  }

  add(op) {
    op.firstState = this.#users.get(op.user).states.length - 1;
    op.args.id = this.operations.push(op) - 1;
  }

  /** A tool's body begins. */
  began(args, ctx, process) {
    const op = this.operations[args.id];
    op.runs++;
    this.world.note?.(`${process.name}: run ${op.runs} of ${op.tool} ${args.id}`);
    this.expect(++process.bodies <= process.cluster.maxCalls, op, "ran above MCP_MAX_CALLS");
    this.expect(args.amount === op.args.amount, op, "ran with other arguments");
    if (!op.key || op.isForgotten) return op;

    this.expect(!op.isWrite || op.runs - op.harmlessRuns === 1, op, "is a write that ran twice");
    const key = ctx.idempotencyKey;
    this.expect((op.forwarded ??= key) === key, op, "forwarded two keys");
    this.expect((this.#forwarded.get(key) ?? op) === op, op, "forwarded another call's key");
    this.#forwarded.set(key, op);
    return op;
  }

  /** A body finds its signal aborted. */
  stopped(op, reason) {
    const isAllowed = reason === "cancelled" ? op.cancelAsked : reason !== "taken_over";
    this.expect(!op.isWrite || isAllowed, op, `is a write that was stopped: ${reason}`);
  }

  /** A commit has landed. The order of these is the order in which the calls must seem to run. */
  committed(scope, { writes }) {
    const changes = writes.filter(({ key }) => key.startsWith("data:"));
    if (changes.length === 0) return;
    const user = USER_OF_SCOPE.get(scope);
    const { states, data } = this.#users.get(user);
    const spent = data.get("spent") ?? 0;
    let op;
    for (const { key: stored, value } of changes) {
      const key = stored.slice("data:".length);
      if (key.startsWith("done/")) op = this.operations[key.slice("done/".length)];
      else if (value === undefined) data.delete(key);
      else data.set(key, JSON.parse(value));
    }
    if (!op) {
      if (data.get("spent") !== spent + 1) this.world.fail("An update was lost, or made in part.");
      return;
    }

    this.expect(op.user === user, op, "wrote to another user's space");
    this.expect(!op.committed, op, "committed twice");
    this.expect(!op.answer, op, `committed after it had ended with: ${op.answer?.text}`);
    const { text, next = states.at(-1) } = RULES[op.work](states.at(-1), op.args);
    op.committed = text;
    states.push(next);
    const seats = [...data.keys()].filter((key) => key.startsWith("seat/")).sort();
    const found = `${data.get("left") ?? START.left}/${data.get("right") ?? START.right} ${seats}`;
    const due = `${next.left}/${next.right} ${next.seats}`;
    this.expect(found === due, op, `left data that no serial order gives: ${found}, not ${due}`);
  }

  /** A client has a reply. `sent` is what held when it sent the request. */
  replied(op, sent, reply) {
    const { kind, text, taskId } = reply;
    if (op.key && taskId) this.expect((op.taskId ??= taskId) === taskId, op, "got a second task");
    if (reply.wasCutOff && op.key) {
      this.expect(kind === "again", op, `was served while the store was down: ${text}`);
    }
    if (kind === "again") return this.#checkDelay(op, sent, reply);
    if (kind === "working") {
      return this.expect(!sent.hadAnswer, op, "was working again after its end");
    }
    if (kind === "unknown") return this.#checkUnknown(op, sent);
    if (kind === "refused") {
      this.expect(!sent.hadAnswer, op, `was refused after it had an answer: ${text}`);
      this.expect(op.runs > sent.runs, op, "was refused without a fresh run");
      if (op.isWrite) this.expect(text === "Refused for now", op, `may run again after: ${text}`);
      else this.#checkRefusal(op, text);
      return;
    }

    if (kind === "result") this.#checkResult(op, text);
    else this.#checkEnding(op, reply);
    if (!op.key && !op.isTask) return this.expect(op.runs > sent.runs, op, "did not run");
    this.expect((op.answer ??= reply).text === text, op, `has two answers: ${text}`);
    if (!op.isTask && !reply.isReplay) {
      this.expect(++op.firstAnswers === 1, op, "was replayed without the mark");
    }
  }

  /** The reply says to try again. */
  #checkDelay(op, sent, { outcome, text }) {
    const excuses = {
      lost: true,
      busy: true,
      too_many_tasks: true,
      cancelled: !op.isWrite || op.isTask,
      timeout: !op.isWrite,
      in_progress: this.world.now - sent.at >= 5000,
      error: op.plan === "throw" || this.troubled(op),
      unavailable: this.troubled(op),
      shutdown: this.troubled(op),
      taken_over: this.troubled(op),
    };
    this.expect(excuses[outcome], op, `failed with no fault: ${outcome}, ${text}`);
  }

  #checkUnknown(op, sent) {
    const hasCause = ["throw", "overrun"].includes(op.plan) || op.cancelAsked || this.troubled(op);
    this.expect(op.isWrite && hasCause, op, "has an unknown outcome with no fault");
    this.expect(!sent.hadAnswer, op, "lost its result");
    const isDue = sent.isLast && op.finishedIn && !op.finishedIn.dead;
    this.expect(!isDue, op, "lost its late result");
  }

  #checkResult(op, text) {
    const { id } = op.args;
    if (op.work in RULES) {
      this.expect(text === op.committed, op, `gave "${text}", but committed "${op.committed}"`);
    } else if (op.isWrite) {
      this.expect(op.finishedIn && text === `Paid ${id}`, op, `gave the result: ${text}`);
    } else {
      this.expect(text === `Saw ${id}`, op, `gave the result: ${text}`);
    }
  }

  #checkRefusal(op, text) {
    const { states } = this.#users.get(op.user);
    const wasTrue = states
      .slice(op.firstState)
      .some((state) => RULES[op.work]?.(state, op.args).text === text);
    this.expect(wasTrue, op, `gave an error that was never true: ${text}`);
  }

  /** An end other than a result, which the key or the task keeps. */
  #checkEnding(op, { kind, text }) {
    this.expect(!op.committed, op, `committed, and yet ended with: ${text}`);
    if (op.isTask && !op.isWrite && text.startsWith("Refused")) return this.#checkRefusal(op, text);
    const causes = op.isWrite
      ? {
          "change stands": op.plan === "change and refuse",
          "was carried out": op.plan === "large",
          "Refused for now": op.isTask && op.harmlessRuns > 0,
        }
      : {
          "Internal error": op.isTask && op.plan === "throw",
          "within its deadline": op.isTask,
          "interrupted 3 times": op.isTask && this.troubled(op),
        };
    const hasCause =
      kind === "cancelled"
        ? op.cancelAsked && !(op.isWrite && op.runs > 0)
        : Object.entries(causes).some(([words, holds]) => holds && text.includes(words));
    this.expect(hasCause, op, `ended for good with no cause: ${text}`);
  }
}
