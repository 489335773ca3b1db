// The tools that the suite's tasks scenarios call. The test puts this file in a project's src/tools.
import { setTimeout as sleep } from "node:timers/promises";
import { z } from "zod";
import { defineTool, ToolError } from "../runtime/index.js";

const task = { effect: "read", longRunning: true } as const;

export const greet = defineTool({
  name: "greet",
  description: "Answers at once.",
  effect: "read",
  input: z.object({ name: z.string() }),
  run: ({ name }) => `Hello, ${name}!`,
});

export const slowCompute = defineTool({
  ...task,
  name: "slow_compute",
  description: "Waits, and then answers.",
  input: z.object({ seconds: z.number().default(0), label: z.string().default("") }),
  run: ({ seconds, label }, { signal }) => sleep(seconds * 1000, `Done ${label}`, { signal }),
});

export const failingJob = defineTool({
  ...task,
  name: "failing_job",
  description: "Ends in a tool error.",
  run() {
    throw new ToolError("The job failed.");
  },
});

export const protocolErrorJob = defineTool({
  ...task,
  name: "protocol_error_job",
  description: "Ends in an exception.",
  run() {
    throw new Error("The job broke.");
  },
});

export const confirmDelete = defineTool({
  ...task,
  name: "confirm_delete",
  description: "Asks one question.",
  input: z.object({ filename: z.string().default("a file") }),
  async run({ filename }, ctx) {
    const answer = await ctx.ask(`Delete ${filename}?`, z.object({ confirm: z.boolean() }));
    return answer?.confirm ? `Deleted ${filename}` : `Kept ${filename}`;
  },
});

export const multiInput = defineTool({
  ...task,
  name: "multi_input",
  description: "Asks two questions at once.",
  run: (_input, ctx) =>
    Promise.all([
      ctx.ask("Your name?", z.object({ name: z.string() })),
      ctx.ask("Go ahead?", z.object({ confirm: z.boolean() })),
    ]),
});

export const testToolWithTask = defineTool({
  ...task,
  name: "test_tool_with_task",
  description: "Asks before it becomes a task.",
  confirm: () => "Go ahead?",
  run: () => "Confirmed",
});
