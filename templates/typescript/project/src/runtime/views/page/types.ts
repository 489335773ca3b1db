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

type ByName<Tools> = { [Key in keyof Tools as NameOf<TypesOf<Tools[Key]>>]: TypesOf<Tools[Key]> };

/** A value as it travels in JSON. */
type Sent<Value> = Value extends Date | bigint
  ? string
  : Value extends string | number | boolean
    ? Value
    : Value extends object
      ? { [Key in keyof Value]: Sent<Value[Key]> }
      : Value;

export type ToolName<Tools> = keyof ByName<Tools> & string;

/** The tools that take an `idempotency_key`. */
export type WriteName<Tools> = {
  [Name in ToolName<Tools>]: ByName<Tools>[Name] extends { effect: "write" | "rerunnable" }
    ? Name
    : never;
}[ToolName<Tools>];

export type InputOf<Tools, Name extends ToolName<Tools>> = ByName<Tools>[Name] extends {
  input: infer Input;
}
  ? Sent<z.input<Input>>
  : never;

type Parsed<Output> = Output extends z.ZodType ? Sent<z.output<Output>> : unknown;

export type OutputOf<Tools, Name extends ToolName<Tools>> = ByName<Tools>[Name] extends {
  output: infer Output;
  longRunning: infer Long;
}
  ? true extends Long
    ? { status: "completed"; result: Parsed<Output> }
    : Parsed<Output>
  : never;
