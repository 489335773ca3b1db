// The author's side: tools of every effect, which tell the model what they do.
import { z } from "zod";
import { SEATS, START } from "./model.js";

export const CALL_MS = 8000;
export const TASK_MS = 20_000;
/** The tools that a replica of the old version lacks. */
export const NEW_TOOLS = ["transfer_task", "book_task"];

export function defineTools(machine) {
  const { ToolError, defineHandle } = machine.runtime;
  const ticket = defineHandle({
    name: "ticket",
    schema: z.int(),
    idleSeconds: 3600,
    createdBy: "issue",
  });

  async function transfer({ id, amount }, { store }, step) {
    const left = (await store.get("left")) ?? START.left;
    await step();
    const right = (await store.get("right")) ?? START.right;
    if (amount > left || -amount > right) throw new ToolError(`Refused at ${left}/${right}`);
    await store.set("left", left - amount);
    await store.set(`done/${id}`, true);
    await step();
    await store.set("right", right + amount);
    return `Moved from ${left}/${right}`;
  }

  /** A positive amount takes a seat, and any other frees the first. */
  async function book({ id, amount }, { store }, step) {
    const seats = (await store.list({ prefix: "seat/" })).entries.map(({ key }) => key);
    await step();
    if (seats.length === (amount > 0 ? SEATS : 0)) throw new ToolError(`Refused at [${seats}]`);
    if (amount > 0) await store.set(`seat/${id}`, true);
    else await store.delete(seats[0]);
    await store.set(`done/${id}`, true);
    await step();
    return `Booked beside [${seats}]`;
  }

  async function pay({ id }, { store, services }, step, op) {
    await step();
    if (op.plan === "refuse once" && op.runs === 1) {
      op.harmlessRuns++;
      throw new ToolError("Refused for now");
    }
    if (op.plan === "change and refuse") await store.update("spent", (spent = 0) => spent + 1);
    await step();
    op.finishedIn = services.process;
    if (op.plan === "change and refuse") throw new ToolError("Refused too late");
    return op.plan === "large" ? "x".repeat(400) : `Paid ${id}`;
  }

  async function look({ id }, _ctx, step) {
    await step();
    return `Saw ${id}`;
  }

  const issue = ({ id }, ctx) => ticket.create(ctx, id);
  const redeem = async ({ handle }, ctx) => `Took ${await ticket.take(ctx, handle)}`;

  /** An async check, which can fail for a moment, and refuses what has been done already. */
  async function isAllowed({ id }) {
    const { process } = machine;
    await process.pause(0);
    if (process.cluster.strikes("failCheck")) throw new Error("The check's database is down.");
    return !process.model.operations[id].answer;
  }

  return [
    tool("transfer", "rerunnable", transfer),
    tool("book", "rerunnable", book),
    tool("pay", "write", pay),
    tool("look", "read", look),
    tool("issue", "idempotent", issue),
    tool("redeem", "idempotent", redeem),
    tool("transfer_task", "rerunnable", transfer),
    tool("book_task", "rerunnable", book),
    tool("pay_task", "write", pay),
    tool("look_task", "read", look),
  ];

  function tool(name, effect, work) {
    const longRunning = name.endsWith("_task");
    const input = z.object({ id: z.int(), amount: z.int(), handle: z.string().optional() });
    return {
      name,
      description: "For the simulation.",
      effect,
      longRunning,
      timeoutSeconds: (longRunning ? TASK_MS : CALL_MS) / 1000,
      input: name.startsWith("transfer") ? input.refine(isAllowed) : input,
      run: (args, ctx) => runBody(work, args, ctx),
    };
  }

  async function runBody(work, args, ctx) {
    const { process } = ctx.services;
    const op = process.model.began(args, ctx, process);
    const isFirst = op.runs === 1;
    let steps = 0;
    async function step() {
      const overruns = op.plan === "overrun" && isFirst && steps === 0;
      const deadline = op.isTask ? TASK_MS : CALL_MS;
      await process.pause(overruns ? deadline + 3000 : process.world.below(op.paceMs));
      if (op.heedsSignal && ctx.signal.aborted) {
        process.model.stopped(op, ctx.signal.reason.reason);
        throw ctx.signal.reason;
      }
      if (++steps === 2 && op.plan === "throw" && isFirst) throw new Error("A bug in the tool.");
    }
    try {
      return await work(args, ctx, step, op);
    } finally {
      process.bodies--;
    }
  }
}
