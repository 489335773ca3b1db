import * as clack from "@clack/prompts";
import type { Setting } from "../../clients/settings.js";
import { interruption } from "../../system/interrupt.js";
import { askChoice, askText, askYesNo, unlessCancelled } from "../prompts.js";

async function askSecret(message: string): Promise<string> {
  const validate = (typed = "") => (typed.trim() ? undefined : "Type an answer.");
  const value = await clack.password({ message, validate, signal: interruption });
  return unlessCancelled(value).trim();
}

function checkNumber(text: string): void {
  if (!Number.isFinite(Number(text))) throw new Error("Type a number.");
}

async function ask({ name, description, secret, type, choices }: Setting): Promise<string> {
  const message = description ? `${name}: ${description}` : name;
  if (secret) return askSecret(message);
  if (type === "boolean") return String(await askYesNo(message));
  if (!choices) return askText(message, { check: type === "number" ? checkNumber : undefined });
  const hints = Object.fromEntries(choices.map((choice) => [String(choice), ""]));
  return askChoice(message, hints, String(choices[0]));
}

export async function askSettings(missing: Setting[]): Promise<Record<string, string>> {
  const values: Record<string, string> = {};
  for (const setting of missing) values[setting.name] = await ask(setting);
  return values;
}
