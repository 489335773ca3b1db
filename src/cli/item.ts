// The questions and the report that add-tool, add-resource and add-prompt share.
import type { Addition } from "../commands/add-item.js";
import { checkDescription } from "../core/answers.js";
import { parseFields } from "../core/fields.js";
import { itemName } from "../core/names.js";
import type { Field } from "../core/tool-spec.js";
import { type CommonFlags, finish, planFields, planText } from "./frame.js";
import { textValue } from "./question.js";

export interface ItemFlags extends CommonFlags {
  description?: string;
  input?: string;
}

export async function readName(
  flags: CommonFlags,
  typed: string | undefined,
  placeholder: string,
): Promise<string> {
  const question = { flag: "NAME", message: "What is its name?", placeholder, check: itemName };
  return itemName(await textValue(flags, typed, question));
}

export async function readDescription(flags: ItemFlags): Promise<string> {
  const question = { flag: "--description", message: "Describe it for the model", fallback: "" };
  return checkDescription(
    await textValue(flags, flags.description, { ...question, check: checkDescription }),
  );
}

export async function readFields(
  flags: CommonFlags,
  given: string | undefined,
  flag: string,
  message: string,
): Promise<Field[]> {
  const check = (text: string) => parseFields(text, flag);
  const placeholder = "such as customer:string,limit?:int; leave empty for none";
  return check(await textValue(flags, given, { flag, message, fallback: "", placeholder, check }));
}

/** `what` reads like "the write tool". */
export function reportAddition(
  flags: CommonFlags,
  { name, file, plan, next }: Addition,
  what: string,
  fields: { kind?: string; uri?: string } = {},
): void {
  const text = flags.dryRun
    ? `Would add ${what} ${name}:\n${planText(flags, plan)}`
    : `Added ${what} ${name}:\n${planText(flags, plan)}\nFill in the TODO in ${file}, then: ${next.join(" && ")}`;
  finish(flags, { ok: true, ...planFields(flags, plan), name, file, ...fields }, text);
}
