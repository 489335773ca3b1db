import type { z } from "zod";
import type { NoMedia, Reply } from "./content.js";
import type { Context, ToolContext } from "./context.js";
import type { ItemDefinition } from "./item.js";

/**
 * What a tool does to the world, which decides what a retry does.
 * - read: changes nothing, and runs on every call.
 * - idempotent: harmless to repeat, and runs on every call.
 * - rerunnable: may run again, but its `ctx.store` writes commit exactly once per key.
 * - write: runs at most once per key. For mail, payments and other systems' data.
 */
export type Effect = "read" | "idempotent" | "rerunnable" | "write";

export interface ToolAnnotations {
  title?: string;
  readOnlyHint?: boolean;
  destructiveHint?: boolean;
  idempotentHint?: boolean;
  openWorldHint?: boolean;
}

type Literals = "" | 0 | boolean | Literals[] | { [key: string]: Literals };

/** Some clients drop a result's images, audio and files when it also has structured content. */
type Returned<Output, Media, Long> =
  | (Output extends z.ZodType
      ? z.input<Output> | Reply<z.input<Output>, true extends Media ? any : NoMedia>
      : [Long, Media] extends [true, false]
        ? string | number | boolean | null | void | (object & { _media?: NoMedia })
        : unknown)
  // Always `never`. While Output is being inferred, it stops a returned "open" widening to string.
  | ([Output] extends [never] ? Literals : never);

type Awaitable<T> = T | Promise<T>;

/** The project's optional features merge their fields of a tool into this. */
export interface FeatureToolFields {}

export interface ToolDefinition<
  Input extends z.ZodType = z.ZodType,
  Output extends z.ZodType | undefined = z.ZodType | undefined,
  Kind extends Effect = Effect,
  Media extends boolean = boolean,
  Long extends boolean = boolean,
>
  extends ItemDefinition, FeatureToolFields {
  effect: Kind;
  input?: Input;
  /** Results are parsed by it, so a field that it does not declare never leaves the server. */
  output?: Output;
  /** It returns images, audio or files beside `output`, which then travels as JSON text. */
  media?: Media;
  /** With tool search, it stays in the tool list. */
  pinned?: boolean;
  /** Overrides the hints that follow from `effect`. */
  annotations?: ToolAnnotations;
  /** Runs as a stored task, which outlives the request and survives a crash. */
  longRunning?: Long;
  /** The deadline: 55 seconds, or an hour if long-running. */
  timeoutSeconds?: number;
  /** Calls per user per minute, in place of MCP_RATE_LIMIT. */
  rateLimit?: number;
  /** The question that the user must accept before anything runs. Return nothing to skip it. */
  confirm?(input: z.output<Input>, ctx: Context): Awaitable<string | undefined | void>;
  /** Run without asking where the client cannot ask, instead of refusing. */
  confirmOptional?: boolean;
  run(
    input: z.output<Input>,
    ctx: ToolContext<Kind extends "write" | "rerunnable" ? string : undefined>,
  ): Awaitable<Returned<NoInfer<Output>, NoInfer<Media>, NoInfer<Long>>>;
}

/** A tool that remembers the types it was defined with, for code that calls it. */
export interface DefinedTool<Types> extends ToolDefinition {
  /** For the compiler only: it is never set. */
  readonly "~types"?: Types;
}

/** Export the result from src/tools/index.ts. The definition is checked at start-up. */
export function defineTool<
  Kind extends Effect,
  Input extends z.ZodType = z.ZodObject<{}>,
  Output extends z.ZodType | undefined = undefined,
  Media extends boolean = false,
  Long extends boolean = false,
  Name extends string = string,
>(
  definition: ToolDefinition<Input, Output, Kind, Media, Long> & { name: Name },
): DefinedTool<{ name: Name; effect: Kind; input: Input; output: Output; longRunning: Long }> {
  return definition as ToolDefinition;
}
