// What a stdio server must be given, and what a command line or an entry gives it.
import { isAbsolute } from "node:path";
import { UsageError } from "../core/errors.js";
import { asList, asObject, tryParse } from "../core/json.js";
import { run } from "../system/process.js";
import type { Entry } from "./document.js";

/** One of the settings that a built server of ours prints for --describe. */
export interface Setting {
  name: string;
  /** Absent if only the environment can give it. */
  flag?: string;
  description?: string;
  type: "string" | "number" | "boolean";
  required: boolean;
  secret: boolean;
  positional: boolean;
  /** Whether it may be given many times. */
  list?: boolean;
  path?: string;
  choices?: unknown[];
}

/** Gives nothing for a server that cannot say, such as one that is older than --describe. */
export async function askForSettings(
  [program, ...args]: string[],
  cwd: string,
): Promise<Setting[] | undefined> {
  const { stdout } = await run(program!, [...args, "--describe"], { cwd, timeout: 30_000 });
  return descriptionIn(stdout).settings;
}

function descriptionIn(stdout: string): {
  settings?: Setting[];
  problems?: Record<string, string>;
} {
  return asObject(tryParse(stdout));
}

/** No error repeats a value: it may be secret. */
export function parseEnvFlags(pairs: string[]): Record<string, string> {
  const env = new Map<string, string>();
  for (const pair of pairs) {
    const [, name, value] = /^([A-Za-z_]\w*)=([^]*)$/.exec(pair) ?? [];
    if (!name) throw new UsageError("--env takes NAME=VALUE, such as --env LOG_LEVEL=debug.");
    if (env.has(name)) throw new UsageError(`--env ${name} is given twice.`);
    env.set(name, value!);
  }
  return Object.fromEntries(env);
}

/** A value among the server's arguments. */
export interface Argument {
  index: number;
  /** What stands before the value in the same word, as in `--limit=`. */
  prefix: string;
  value: string;
  /** The setting's name if it is known, else the flag's. A stray bare value has none. */
  name?: string;
  setting?: Setting;
}

/** Reads arguments as our servers do. An unknown flag is taken to own the word after it. */
export function readArguments(args: string[], settings: Setting[] = []): Argument[] {
  const named: Argument[] = [];
  const bare: number[] = [];
  const end = args.includes("--") ? args.indexOf("--") : args.length;
  for (let index = 0; index < args.length; index++) {
    const word = args[index]!;
    if (index === end) continue;
    if (index > end || !/^-./.test(word)) {
      bare.push(index);
      continue;
    }
    const flag = word.split("=")[0]!;
    const setting = settings.find(
      (each) =>
        each.flag === flag ||
        (each.type === "boolean" && each.flag === flag.replace("--no-", "--")),
    );
    const owner = { name: setting?.name ?? flag, setting };
    const next = args[index + 1] ?? "--";
    const isSwitch = setting?.type === "boolean";
    if (word !== flag) {
      named.push({ ...owner, index, prefix: `${flag}=`, value: word.slice(flag.length + 1) });
    } else if (isSwitch ? /^(true|false)$/i.test(next) : !next.startsWith("--")) {
      named.push({ ...owner, index: ++index, prefix: "", value: next });
    } else {
      named.push({ ...owner, index, prefix: word, value: "" });
    }
  }
  const open = settings.filter(
    (each) => each.positional && (each.list || !named.some(({ setting }) => setting === each)),
  );
  const positional = bare.map((index): Argument => {
    const setting = open[0]?.list ? open[0] : open.shift();
    return { index, prefix: "", value: args[index]!, name: setting?.name, setting };
  });
  return [...named, ...positional];
}

/** Refuses what would stop the server, since a client shows little of why it did not start. */
export function checkArguments(args: string[], settings: Setting[]): void {
  const seen = new Set<Setting>();
  for (const { name, setting, value } of readArguments(args, settings)) {
    if (!setting) {
      const problem = name ? `has no option ${name}` : "does not take that many bare arguments";
      const known = settings.flatMap(({ flag }) => flag ?? []).join(", ") || "none";
      throw new UsageError(`The built server ${problem}. Its options: ${known}.`);
    }
    if (seen.has(setting) && !setting.list)
      throw new UsageError(`${name} is given twice after --.`);
    if (!value && setting.type !== "boolean")
      throw new UsageError(`${setting.flag} needs a value.`);
    seen.add(setting);
  }
}

/** The server would ignore `max_hits` where it reads MAX_HITS. */
export function checkNames(env: Record<string, string>, settings: Setting[]): void {
  for (const name of Object.keys(env)) {
    if (settings.some((each) => each.name === name)) continue;
    const meant = settings.find((each) => each.name.toUpperCase() === name.toUpperCase());
    if (meant) throw new UsageError(`The server reads ${meant.name}, not ${name}.`);
  }
}

/** Has the built server judge each value whose meaning does not depend on where a client starts it. */
export async function checkValues(
  [program, ...command]: string[],
  cwd: string,
  given: { env?: Record<string, string>; args?: string[] },
  settings: Setting[],
): Promise<void> {
  const args = readArguments(given.args ?? [], settings);
  const env: Record<string, string> = {};
  for (const setting of settings) {
    const typed = args.filter((each) => each.setting === setting).map(({ value }) => value);
    const values = typed.length > 0 ? typed : [given.env?.[setting.name] ?? ""];
    const isLiteral = (value: string) =>
      value !== "" && !/^[~.]|\$/.test(value) && (!setting.path || isAbsolute(value));
    if (!values.every(isLiteral)) continue;
    env[setting.name] = setting.list && typed.length > 0 ? JSON.stringify(typed) : values[0]!;
  }
  if (Object.keys(env).length === 0) return;
  const { stdout } = await run(program!, [...command, "--describe"], { cwd, env, timeout: 30_000 });
  const lines = Object.entries(descriptionIn(stdout).problems ?? {})
    .filter(([name]) => Object.hasOwn(env, name))
    .map(([name, problem]) => `\n  ${name}: ${problem}`);
  if (lines.length > 0)
    throw new UsageError(`The server does not start with these values:${lines.join("")}`);
}

/** Where the server's own arguments start in an entry: after its script and its transport. */
export function ownArgumentsAt(args: unknown[], script: string): number {
  const fileOf = (path: unknown) => String(path).split(/[\\/]/).at(-1);
  const after = args.findIndex((word) => fileOf(word) === fileOf(script)) + 1;
  return args[after] === "stdio" ? after + 1 : after;
}

/** The names of the settings to which an entry gives a value. */
export function givenBy(entry: Entry, script: string, settings: Setting[]): string[] {
  const args = asList(entry.args).map(String);
  const own = readArguments(args.slice(ownArgumentsAt(args, script)), settings);
  return [
    ...own.flatMap(({ setting }) => setting?.name ?? []),
    ...Object.entries(asObject(entry.env)).flatMap(([name, value]) => (value === "" ? [] : name)),
    ...(Array.isArray(entry.env_vars) ? entry.env_vars : []),
  ];
}

export function missingText(missing: Setting[]): string {
  const lines = missing.map(({ name, flag, description, secret, positional }) => {
    const asArgument = secret || !flag ? "" : `, or -- ${positional ? "" : `${flag} `}VALUE`;
    return `  ${name}: ${description ? `${description} ` : ""}Pass --env ${name}=VALUE${asArgument}.`;
  });
  return ["The server does not start without these settings:", ...lines].join("\n");
}
