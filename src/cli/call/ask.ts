// Answers a server's questions: from the flags, or else at the terminal.
import type { ElicitResult } from "@modelcontextprotocol/client";
import type { Answerer } from "../../call/connect.js";
import { type Pair, readValues } from "../../call/values.js";
import { asList, asObject, type JsonObject } from "../../core/json.js";
import { InterruptedError, messageOf, oneOf } from "../../core/errors.js";
import { closeFrame, type CommonFlags, isInteractive } from "../frame.js";
import { askText, askYesNo } from "../prompts.js";
import { withoutControls, remark } from "../remark.js";

interface Form {
  properties: JsonObject;
  required?: string[];
}

const accept = (content: JsonObject): ElicitResult =>
  ({ action: "accept", content }) as ElicitResult;

async function askField(name: string, form: Form): Promise<JsonObject> {
  const {
    title,
    description,
    type,
    enum: values,
    default: usual,
  } = asObject(form.properties[name]);
  const choices = asList(values).map(String);
  const label = withoutControls(String(title ?? description ?? name));
  if (type === "boolean") return { [name]: await askYesNo(label, usual === true) };
  const read = (text: string): JsonObject => {
    if (text && choices.length > 0 && !choices.includes(text)) text = oneOf(name, text, choices);
    return text ? readValues([[name, text]], form) : {};
  };
  const isRequired = form.required?.includes(name) && usual === undefined;
  const placeholder = withoutControls(usual === undefined ? choices.join(", ") : String(usual));
  return read(
    await askText(label, { fallback: isRequired ? undefined : "", placeholder, check: read }),
  );
}

function defaultsOf({ properties }: Form): JsonObject {
  const entries = Object.entries(properties).map(([name, field]) => [
    name,
    asObject(field).default,
  ]);
  return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
}

async function fillIn(
  message: string,
  form: Form,
  flags: CommonFlags,
  answers: Pair[],
): Promise<ElicitResult> {
  const names = Object.keys(form.properties);
  const given = readValues(
    answers.filter(([name]) => names.includes(name)),
    form,
  );
  const open = names.filter((name) => !Object.hasOwn(given, name));
  const content = { ...defaultsOf(form), ...given };
  if (names.length > 0 && open.length === 0) return accept(content);

  // A confirmation is a form with no field, or with one box to tick.
  if (
    names.length <= 1 &&
    names.every((name) => asObject(form.properties[name]).type === "boolean")
  ) {
    const yes = accept(Object.fromEntries(names.map((name) => [name, true])));
    if (isInteractive(flags)) return (await askYesNo(message)) ? yes : { action: "decline" };
    remark(
      `${message}\n${flags.yes ? "Confirmed by --yes." : "Not confirmed. Pass --yes to confirm."}`,
    );
    return flags.yes ? yes : { action: "cancel" };
  }

  remark(message);
  if (isInteractive(flags)) {
    for (const name of open) Object.assign(content, await askField(name, form));
    return accept(content);
  }
  const missing = (form.required ?? []).filter((name) => !Object.hasOwn(content, name));
  if (missing.length === 0 && (flags.yes || open.length < names.length)) return accept(content);
  const needed = (missing.length > 0 ? missing : open).map((name) => `--answer ${name}=VALUE`);
  remark(`Not answered. Pass ${needed.join(" ")}.`);
  return { action: "cancel" };
}

/** `onCancel` hears of a Ctrl-C at a question, which the terminal does not turn into a signal. */
export function answerer(flags: CommonFlags, answers: Pair[], onCancel: () => void): Answerer {
  return async (question) => {
    if (question.mode === "url") return { action: "cancel" };
    try {
      return await fillIn(
        withoutControls(question.message),
        question.requestedSchema,
        flags,
        answers,
      );
    } catch (error) {
      if (error instanceof InterruptedError) onCancel();
      else remark(`Not answered: ${messageOf(error)}`);
      return { action: "cancel" };
    } finally {
      closeFrame();
    }
  };
}
