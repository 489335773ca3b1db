import { isObject, type JsonObject, tryParse } from "../../core/json.js";
import { ruleIds } from "../../check/rules/catalogue.js";
import type { Endpoint } from "../../check/wire/http.js";
import type { CheckOptions } from "../../commands/check.js";
import { answersFrom } from "../../core/answers.js";
import { oneOf, UsageError } from "../../core/errors.js";
import type { CommonFlags } from "../frame.js";

export interface CheckFlags extends CommonFlags {
  url?: string;
  header?: string[];
  call?: string;
  arguments?: string;
  name?: string;
  strict?: boolean;
  ignore?: string[];
  timeout?: string;
  inspector?: boolean;
  storeUrl?: string;
}

// These messages do not repeat a URL or a header: either may hold a secret.
function endpointOf(text: string, lines: string[] = []): Endpoint {
  const url = URL.parse(text);
  if (!url || !/^https?:$/.test(url.protocol)) {
    throw new UsageError(
      "--url must start with http:// or https://, as in http://127.0.0.1:3000/mcp.",
    );
  }
  const headers = lines.map((line) => {
    const [, name, value] = /^([\w!#$%&'*+.^`|~-]+):[ \t]*([\t -~]*?)\s*$/.exec(line) ?? [];
    if (!name) throw new UsageError('--header must be "Name: value", in ASCII and on one line.');
    return [name.toLowerCase(), value];
  });
  return { url, headers: Object.fromEntries(headers) };
}

/** A tool's arguments, as given to `flag`. */
export function parseArguments(flag: string, json = "{}"): JsonObject {
  const value = tryParse(json);
  if (isObject(value)) return value;
  throw new UsageError(`${flag} must be a JSON object, as in '{"limit":5}'.`);
}

function secondsOf(text: string): number {
  const seconds = Number(text);
  if (seconds > 0 && seconds <= 3600) return seconds;
  throw new UsageError(`--timeout cannot be "${text}". Give seconds, at most 3600.`);
}

export function checkOptions(words: string[], flags: CheckFlags): CheckOptions {
  const { url, call, timeout, inspector, storeUrl } = flags;
  const command = words.length > 0 ? words : undefined;
  const mistakes: [unknown, string][] = [
    [command && url !== undefined, "Give --url or a command, not both."],
    [command && inspector, "--inspector tests a generated project, and takes no command."],
    [/^https?:\/\//i.test(words[0] ?? ""), "That is a URL, not a command. Pass it as --url."],
    [words[0] === "", "The command is empty."],
    [flags.header && url === undefined, "--header needs --url."],
    [flags.arguments !== undefined && call === undefined, "--arguments needs --call."],
    [storeUrl !== undefined && !inspector, "--store-url needs --inspector."],
  ];
  const mistake = mistakes.find(([made]) => made);
  if (mistake) throw new UsageError(mistake[1]);
  answersFrom({ storeUrl });
  return {
    cwd: process.cwd(),
    command,
    endpoint: url === undefined ? undefined : endpointOf(url, flags.header),
    call:
      call === undefined
        ? undefined
        : { name: call, arguments: parseArguments("--arguments", flags.arguments) },
    timeout: timeout === undefined ? undefined : secondsOf(timeout),
    name: flags.name,
    strict: flags.strict,
    ignore: flags.ignore
      ?.flatMap((list) => list.split(","))
      .map((id) => oneOf("--ignore", id, ruleIds)),
    storeUrl,
  };
}
