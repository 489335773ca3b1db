// Reads and edits the text of a .env file. The server reads it with the same parser.
// `file` is its name, for messages.
import { isDeepStrictEqual } from "node:util";
import { parse } from "dotenv";
import { UsageError } from "./errors.js";

/** As in the server, mcp_auth stands for MCP_AUTH. */
export function parseDotenv(text: string, file = ".env"): Record<string, string | undefined> {
  if (text.includes("\0")) {
    throw new UsageError(
      `In ${file}, some text is UTF-16, which Windows PowerShell's >> writes. Type those lines again, and save the file as UTF-8.`,
    );
  }
  const settings = parse(text);
  for (const [name, value] of Object.entries(settings)) settings[name.toUpperCase()] ||= value;
  return settings;
}

/** What looks like a line that sets `name`, with the further lines of a value in quotes. */
const assignments = (name: string): RegExp =>
  new RegExp(
    `^[^\\S\\n]*(export\\s+)?${name}(\\s*=|:\\s)(\\s*(["'\`])((?!\\4)[^])*\\4[ \\t]*(#.*)?$|.*)`,
    "gim",
  );

const othersIn = (text: string, name: string): Record<string, string> =>
  Object.fromEntries(
    Object.entries(parse(text)).filter(([other]) => other.toUpperCase() !== name.toUpperCase()),
  );

/** An edit must change its own setting, and no other. */
function checked(
  before: string,
  after: string,
  name: string,
  value: string | undefined,
  file: string,
): string {
  const keepsOthers = isDeepStrictEqual(othersIn(before, name), othersIn(after, name));
  if (keepsOthers && parseDotenv(after, file)[name] === value) return after;
  throw new UsageError(
    `${name} cannot be changed in ${file} without a change to another setting. Look there for a quote that is not closed, or a line that ends in a colon.`,
  );
}

/** Turns every line that sets `name` into a comment. */
export function withoutSetting(text: string, name: string, file = ".env"): string {
  let result = text;
  for (const { 0: lines, index } of [...text.matchAll(assignments(name))].reverse()) {
    const edited =
      result.slice(0, index) + lines.replace(/^/gm, "# ") + result.slice(index + lines.length);
    // What lies inside another setting's value only looks like a line of its own.
    if (isDeepStrictEqual(othersIn(text, name), othersIn(edited, name))) result = edited;
  }
  return checked(text, result, name, undefined, file);
}

/** The format has no escapes, so this takes the first way of quoting that reads back the same. */
function settingLine(name: string, value: string, file: string): string {
  if (/^[\w@%+=:,./?-]*$/.test(value)) return `${name}=${value}`;
  const line = ["'", '"', "`"]
    .filter((quote) => !value.includes(quote))
    .map((quote) => `${name}=${quote}${value}${quote}`)
    .find((candidate) => parse(candidate)[name] === value);
  if (!line) throw new UsageError(`The value of ${name} has too many kinds of quotes for ${file}.`);
  return line;
}

/** Sets `name` on a new last line. An earlier value stays as a comment. */
export function withSetting(
  text: string,
  name: string,
  value: string,
  comment?: string,
  file = ".env",
): string {
  const rest = withoutSetting(text, name, file).trimEnd();
  const lines = [...(rest ? [rest, ""] : []), ...(comment ? [`# ${comment}`] : [])];
  return checked(
    text,
    [...lines, settingLine(name, value, file), ""].join("\n"),
    name,
    value,
    file,
  );
}
