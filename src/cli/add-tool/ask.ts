import { oneOf, UsageError } from "../../core/errors.js";
import { toolName } from "../../core/names.js";
import { effects, kinds } from "../../core/tool-spec.js";
import type { ToolRequest } from "../../core/item-request.js";
import { type ItemFlags, readDescription, readFields } from "../item.js";
import { isInteractive } from "../frame.js";
import { textValue } from "../question.js";

export interface AddToolFlags extends ItemFlags {
  kind?: string;
  effect?: string;
  output?: string;
}

function kindOf(flags: AddToolFlags): Pick<ToolRequest, "kind" | "effect"> | undefined {
  const kind = flags.kind === undefined ? undefined : oneOf("--kind", flags.kind, kinds);
  if (flags.effect === undefined) return kind && { kind };
  if (kind !== "task")
    throw new UsageError("--effect needs --kind task. Any other kind is its own effect.");
  return { kind, effect: oneOf("--effect", flags.effect, effects) };
}

/** The tool that the flags describe, with questions for what they leave open. */
export async function readTool(
  typed: string | undefined,
  flags: AddToolFlags,
  serverName: string,
): Promise<ToolRequest> {
  let chosen = kindOf(flags);
  const check = (text: string) => toolName(text, serverName);
  const question = { flag: "NAME", message: "What is its name?", placeholder: "send_invoice" };
  const name = check(await textValue(flags, typed, { ...question, check }));
  if (isInteractive(flags)) chosen ??= await (await import("./ask-kind.js")).askKind(name);
  const { kind = "write", effect } = chosen ?? {};
  const description = await readDescription(flags);
  const isHandle = kind === "handle";
  const inputQuestion = isHandle ? "What does it hold?" : "What are its arguments?";
  const input = await readFields(flags, flags.input, "--input", inputQuestion);
  const givenOutput = isHandle ? (flags.output ?? "") : flags.output;
  const output = await readFields(flags, givenOutput, "--output", "What does it return?");
  return { name, kind, effect, description, input, output: output[0] ? output : undefined };
}
