import { InvalidArguments, parseArguments } from "../arguments.js";
import type { JsonSchema } from "../catalogue/json-schema.js";
import { KEY_LENGTH, type Tool } from "../catalogue/tools.js";
import { undeclaredKeysMessage } from "../catalogue/undeclared-keys.js";
import { Refusal } from "../refusal.js";
import type { UserRequest } from "../request.js";
import { allowsNull, fromText } from "../sent-values.js";
import type { ProgressReporter } from "./progress.js";

type Arguments = Record<string, unknown>;

/**
 * Arguments that clients add by themselves, which are ignored unless the tool declares them. Cursor
 * gives the first to a tool without arguments, and Gemini CLI the second to every tool.
 */
const PLACEHOLDERS = ["random_string", "wait_for_previous"];

/** A tool call whose arguments have been checked. */
export interface CheckedCall {
  request: UserRequest;
  tool: Tool;
  /** Without the key, after `fromText`. They have no defaults, which could differ on a retry. */
  args: Arguments;
  /** What the tool's `run` gets. */
  input: unknown;
  /** The `idempotency_key` as sent, if the tool takes one. */
  sentKey?: string;
  /** The arguments that came with `sentKey`, with no text converted. */
  sentArgs?: Arguments;
  /**
   * Why `input` is missing. It is thrown only if the key has no answer yet: a check such as "name
   * not taken" fails on the retry of the very call that took the name.
   */
  invalid?: unknown;
  confirmed?: boolean;
  progress?: ProgressReporter;
}

export async function checkCall(
  request: UserRequest,
  tool: Tool,
  sent: Arguments,
): Promise<CheckedCall> {
  const { idempotency_key: sentKey, ...withoutKey } = sent;
  const args = fromText(tool.keyed ? withoutKey : sent, tool.input.json, request.engine.settings);
  const call: CheckedCall = { request, tool, args, input: undefined };
  try {
    call.input = await inputOf(request, tool, args);
  } catch (error) {
    call.invalid = error;
  }
  if (tool.keyed && isKey(sentKey)) return { ...call, sentKey, sentArgs: withoutKey };
  if (tool.keyed) throw misspeltKey(call.invalid) ?? missingKey(call.invalid);
  if (call.invalid) throw call.invalid;
  return call;
}

/** It throws InvalidArguments, or whatever the author's own checks throw. */
export function inputOf(
  { engine }: UserRequest,
  { input, timeoutMs }: Tool,
  args: Arguments,
): Promise<unknown> {
  const parse = (): Promise<unknown> =>
    parseArguments(input, withoutPlaceholders(args, input.json));
  return input.checker.mayBeAsync ? engine.inFlight.run({ timeoutMs }, parse) : parse();
}

function isKey(key: unknown): key is string {
  const { minLength, maxLength } = KEY_LENGTH;
  return typeof key === "string" && key.length >= minLength && key.length <= maxLength;
}

/** The key is no part of the author's schema, which would name some other argument as the nearest. */
function misspeltKey(invalid: unknown): Refusal | undefined {
  if (!(invalid instanceof InvalidArguments)) return undefined;
  const name = invalid.undeclared
    .map((path) => path.join("."))
    .find((path) => /^_?(idem|key$)/i.test(path));
  if (!name) return undefined;
  const nearest = undeclaredKeysMessage([name], ["idempotency_key"]);
  return new Refusal("invalid", `${nearest} Send the same value under that name.`);
}

/** With the other mistakes too, so that the model can correct them all in one go. */
function missingKey(invalid: unknown): Refusal {
  const { minLength, maxLength } = KEY_LENGTH;
  const message = `idempotency_key must be a string of ${minLength} to ${maxLength} characters, such as a UUID.`;
  return new Refusal(
    "invalid",
    invalid instanceof Refusal ? `${message} ${invalid.message}` : message,
  );
}

function withoutPlaceholders(args: Arguments, { properties = {} }: JsonSchema): Arguments {
  const added = PLACEHOLDERS.filter((name) => name in args && !properties[name]);
  if (added.length === 0) return args;
  return Object.fromEntries(Object.entries(args).filter(([name]) => !added.includes(name)));
}

/** The arguments without what counts as absent: placeholders and optional nulls. */
export function withoutAbsent(args: Arguments, schema: JsonSchema): Arguments {
  const isAbsent = ([name, value]: [string, unknown]): boolean => {
    const field = schema.properties?.[name] as JsonSchema | undefined;
    return value === null && field !== undefined && !allowsNull(field);
  };
  const given = Object.entries(withoutPlaceholders(args, schema)).filter(
    (entry) => !isAbsent(entry),
  );
  return Object.fromEntries(given);
}
