import { oneOf } from "../../core/errors.js";
import { toolName } from "../../core/names.js";
import { kinds } from "../../core/tool-spec.js";
import type { ToolRequest } from "../../core/item-request.js";
import { type ItemFlags, readDescription, readFields } from "../item.js";
import { isInteractive } from "../frame.js";
import { textValue } from "../question.js";

export interface AddToolFlags extends ItemFlags {
  kind?: string;
  output?: string;
}

/** The tool that the flags describe, with questions for what they leave open. */
export async function readTool(
  typed: string | undefined,
  flags: AddToolFlags,
  serverName: string,
): Promise<ToolRequest> {
  let kind = flags.kind === undefined ? undefined : oneOf("--kind", flags.kind, kinds);
  const check = (text: string) => toolName(text, serverName);
  const question = { flag: "NAME", message: "What is its name?", placeholder: "send_invoice" };
  const name = check(await textValue(flags, typed, { ...question, check }));
  kind ??= isInteractive(flags) ? await (await import("./ask-kind.js")).askKind(name) : "write";
  const description = await readDescription(flags);
  const isHandle = kind === "handle";
  const inputQuestion = isHandle ? "What does it hold?" : "What are its arguments?";
  const input = await readFields(flags, flags.input, "--input", inputQuestion);
  const givenOutput = isHandle ? (flags.output ?? "") : flags.output;
  const output = await readFields(flags, givenOutput, "--output", "What does it return?");
  return { name, kind, description, input, output: output[0] ? output : undefined };
}
