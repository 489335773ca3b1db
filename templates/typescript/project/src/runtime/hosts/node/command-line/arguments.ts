import { homedir } from "node:os";
import { parseArgs } from "node:util";
import { StartupError } from "../../../api/errors.js";
import type { Project } from "../../project.js";
import { ownSettings, type OwnSetting } from "./own-settings.js";

/** The settings of src/config.ts that a command line gives. No error repeats a value: it may be secret. */
export function settingsFromArguments(args: string[], project: Project): Record<string, string> {
  const settings = ownSettings(project);
  const options = Object.fromEntries(
    settings.map(({ flag, type }) => [
      flag.slice(2),
      { type: type === "boolean" ? type : "string" },
    ]),
  ) as Record<string, { type: "boolean" | "string" }>;
  const { tokens } = parseArgs({ args, options, strict: false, tokens: true });

  const given: Record<string, string> = {};
  const lists: Record<string, string[]> = {};
  function give({ name, secret, list }: OwnSetting, typed: string): void {
    if (!list && Object.hasOwn(given, name)) throw wrongUse(`${name} is given twice.`);
    // A client's configuration starts the server without a shell, so nothing else expands a ~.
    const value = secret ? typed : typed.replace(/^~(?=$|[\\/])/, () => homedir());
    if (list) (lists[name] ??= []).push(value);
    given[name] = list ? JSON.stringify(lists[name]) : value;
  }

  const bare: string[] = [];
  for (const [index, token] of tokens.entries()) {
    const before = tokens[index - 1];
    if (token.kind === "option") {
      give(...valueOf(token, settings, tokens[index + 1]));
    } else if (token.kind === "positional" && !isValueOfSwitch(before, token)) {
      bare.push(token.value);
    }
  }
  const open = settings.filter(
    ({ name, positional, list }) => positional && (list || !Object.hasOwn(given, name)),
  );
  for (const value of bare) {
    // A list takes all that are left.
    const setting = open[0]?.list ? open[0] : open.shift();
    if (!setting) throw tooManyArguments(settings);
    give(setting, value);
  }
  return given;
}

type Token = NonNullable<ReturnType<typeof parseArgs>["tokens"]>[number];

function valueOf(
  { rawName, value, inlineValue }: Token & { kind: "option" },
  settings: OwnSetting[],
  next?: Token,
): [OwnSetting, string] {
  const find = (name: string): OwnSetting | undefined => settings.find(({ flag }) => flag === name);
  const setting = find(rawName);
  const negated = find(rawName.replace(/^--no-/, "--"));
  if (!setting && negated?.type === "boolean" && value === undefined) return [negated, "false"];
  if (!setting) throw wrongUse(`It has no option ${rawName}.`);
  if (setting.type === "boolean") {
    const spelledOut = next?.kind === "positional" && isTruthValue(next.value) && next.value;
    return [setting, value ?? (spelledOut || "true")];
  }
  if (value === undefined || (!inlineValue && value.startsWith("--"))) {
    throw wrongUse(`${rawName} needs a value.`);
  }
  return [setting, value];
}

/** In `--read-only false`, the word belongs to the flag. */
function isValueOfSwitch(before: Token | undefined, { value }: { value: string }): boolean {
  return before?.kind === "option" && before.value === undefined && isTruthValue(value);
}

function isTruthValue(word: string): boolean {
  return /^(true|false)$/i.test(word);
}

function tooManyArguments(settings: OwnSetting[]): StartupError {
  const names = settings.filter(({ positional }) => positional).map(({ name }) => name);
  return wrongUse(
    names.length > 0
      ? `There are too many arguments: it takes ${names.join(" ")}. Quote a value that has spaces.`
      : "It takes no bare argument but the name of a transport, such as stdio or http.",
  );
}

function wrongUse(problem: string): StartupError {
  return new StartupError(`${problem} Run it with --help to see what it takes.`);
}

/** How a setting of src/config.ts is given on the command line. */
export function wayToGive(name: string, project: Project): string | undefined {
  const setting = ownSettings(project).find((each) => each.name === name);
  if (!setting) return undefined;
  return `pass ${setting.flag} VALUE${setting.positional ? " (or just the value)" : ""}`;
}
