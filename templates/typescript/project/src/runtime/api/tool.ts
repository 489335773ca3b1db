import type { ToolAnnotations } from "@modelcontextprotocol/server";
import type { z } from "zod";
import type { Reply } from "./content.js";
import type { ToolContext } from "./context.js";

/**
 * What a tool does to the world, which decides what a retry does.
 * - read: changes nothing, and runs on every call.
 * - idempotent: harmless to repeat, and runs on every call.
 * - rerunnable: may run again, but its `ctx.store` writes commit exactly once per key.
 * - write: runs at most once per key. For your own SQL, mail and payments.
 */
export type Effect = "read" | "idempotent" | "rerunnable" | "write";

type Literals = "" | 0 | boolean | Literals[] | { [key: string]: Literals };

type Returned<Output> =
  | (Output extends z.ZodType ? z.input<Output> | Reply<z.input<Output>> : unknown)
  // Always `never`. While Output is being inferred, it stops a returned "open" widening to string.
  | ([Output] extends [never] ? Literals : never);

export interface ToolDefinition<
  Input extends z.ZodType = z.ZodType,
  Output extends z.ZodType | undefined = z.ZodType | undefined,
  Kind extends Effect = Effect,
> {
  name: string;
  title?: string;
  description: string;
  effect: Kind;
  input?: Input;
  /** Results are parsed by it, so a field that it does not declare never leaves the server. */
  output?: Output;
  /** Overrides the hints that follow from `effect`. */
  annotations?: ToolAnnotations;
  _meta?: Record<string, unknown>;
  /** Runs as a stored task, which outlives the request and survives a crash. */
  longRunning?: boolean;
  /** The deadline: 55 seconds, or an hour if long-running. */
  timeoutSeconds?: number;
  /** Calls per user per minute, in place of MCP_RATE_LIMIT. */
  rateLimit?: number;
  /** Scopes that an HTTP caller must all hold. */
  scopes?: string[];
  /** The question that the user must accept before anything runs. */
  confirm?(input: z.output<Input>): string | Promise<string>;
  /** Run without asking where the client cannot ask, instead of refusing. */
  confirmOptional?: boolean;
  run(
    input: z.output<Input>,
    ctx: ToolContext<Kind extends "write" | "rerunnable" ? string : undefined>,
  ): Returned<NoInfer<Output>> | Promise<Returned<NoInfer<Output>>>;
}

/** Export the result from src/tools/index.ts. The definition is checked at start-up. */
export function defineTool<
  Kind extends Effect,
  Input extends z.ZodType = z.ZodObject<{}>,
  Output extends z.ZodType | undefined = undefined,
>(definition: ToolDefinition<Input, Output, Kind>): ToolDefinition {
  return definition as ToolDefinition;
}
