// Works out what a view sends and gets from the tools' own schemas. `Tools` is the type of
// src/tools/index.ts.
import type { z } from "zod";
import type { DefinedTool } from "../../api/tool.js";

type TypesOf<Tool> = Tool extends DefinedTool<infer Types> ? Types : never;

/** A tool whose name is not written out in its definition cannot be told from the others. */
type NameOf<Types> = Types extends { name: infer Name extends string }
  ? string extends Name
    ? never
    : Name
  : never;

// A union is searched in one pass. An object type with remapped keys would take the compiler
// minutes for a project with a thousand tools.
type All<Tools> = TypesOf<Tools[keyof Tools]>;
type Named<Tools, Name> = Extract<All<Tools>, { name: Name }>;

/** A value as it travels in JSON. */
type Sent<Value> = Value extends Date | bigint
  ? string
  : Value extends string | number | boolean
    ? Value
    : Value extends object
      ? { [Key in keyof Value]: Sent<Value[Key]> }
      : Value;

export type ToolName<Tools> = NameOf<All<Tools>>;

/** The tools that take an `idempotency_key`. */
export type WriteName<Tools> = NameOf<Extract<All<Tools>, { effect: "write" | "rerunnable" }>>;

export type InputOf<Tools, Name extends ToolName<Tools>> =
  Named<Tools, Name> extends {
    input: infer Input;
  }
    ? Sent<z.input<Input>>
    : never;

type Parsed<Output> = Output extends z.ZodType ? Sent<z.output<Output>> : unknown;

export type OutputOf<Tools, Name extends ToolName<Tools>> =
  Named<Tools, Name> extends {
    output: infer Output;
    longRunning: infer Long;
  }
    ? true extends Long
      ? { status: "completed"; result: Parsed<Output> }
      : Parsed<Output>
    : never;
