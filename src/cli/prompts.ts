import { basename } from "node:path";
import { styleText } from "node:util";
import * as clack from "@clack/prompts";
import { InterruptedError, messageOf } from "../core/errors.js";
import { interruption } from "../system/interrupt.js";
import { openFrame } from "./frame.js";

export function unlessCancelled<T>(value: T): Exclude<T, symbol> {
  if (clack.isCancel(value)) throw new InterruptedError("Cancelled. Nothing was written.");
  return value as Exclude<T, symbol>;
}

async function answer<T>(prompt: () => Promise<T>): Promise<Exclude<T, symbol>> {
  const edges = { bar: styleText("gray", clack.S_BAR), end: styleText("gray", clack.S_BAR_END) };
  if (openFrame(edges)) clack.intro(basename(process.argv[1] ?? "", ".js"));
  return unlessCancelled(await prompt());
}

export interface TextQuestion {
  /** The answer to a bare Enter. Without one, an answer is required. */
  fallback?: string;
  placeholder?: string;
  /** Throws if the answer will not do; the question is then asked again. */
  check?: (text: string) => unknown;
}

export async function askText(message: string, question: TextQuestion = {}): Promise<string> {
  const { fallback, placeholder = fallback, check } = question;
  const validate = (typed = ""): string | undefined => {
    const text = typed.trim() || fallback;
    if (text === undefined) return "Type an answer.";
    try {
      check?.(text);
    } catch (error) {
      return messageOf(error);
    }
  };
  const options = { message, placeholder, defaultValue: fallback, validate, signal: interruption };
  return (await answer(() => clack.text(options))).trim() || fallback!;
}

const optionsOf = (hints: Record<string, string>) =>
  Object.entries(hints).map(([value, hint]) => ({ value, hint }));

/** A hint shows only beside the cursor, so choices that must be compared get it in their label. */
function describedOptions(hints: Record<string, string>) {
  const width = Math.max(...Object.keys(hints).map((value) => value.length));
  return optionsOf(hints).map(({ value, hint }) => ({
    value,
    label: `${value.padEnd(width)}  ${hint}`,
  }));
}

/** `hints` has a few words on each choice. */
export async function askChoice<T extends string>(
  message: string,
  hints: Record<T, string>,
  initialValue: NoInfer<T>,
): Promise<T> {
  const options = { message, options: describedOptions(hints), initialValue, signal: interruption };
  return (await answer(() => clack.select<string>(options))) as T;
}

export async function askChoices<T extends string>(
  message: string,
  hints: Record<T, string>,
  initialValues: NoInfer<T>[],
): Promise<T[]> {
  const options = { message, options: optionsOf(hints), initialValues, signal: interruption };
  return (await answer(() => clack.multiselect<string>({ ...options, required: false }))) as T[];
}

export const askYesNo = (message: string, initialValue = false): Promise<boolean> =>
  answer(() => clack.confirm({ message, initialValue, signal: interruption }));
