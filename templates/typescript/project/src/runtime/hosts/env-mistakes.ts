// What the parser of .env would skip or change without a word. No message repeats a value.

type Parsed = Record<string, string>;

const COMMENT = /^\s*(#|;|\/\/|::|rem\s)/i;
const ASSIGNMENT = /^\s*(?:export\s+)?([\w.-]+)(?:\s*=|:\s)(.*)/;

/** Whether a setting's name says that it holds a path, as NOTES_DIR and dbFile do. */
export function isPathName(name: string): boolean {
  const words = name.replace(/([a-z\d])([A-Z])/g, "$1_$2");
  return /(^|_)(dir|directory|folder|path|file|root)$/i.test(words);
}

/** Why the settings that were parsed from `text` may not be those that its writer meant. */
export function mistakeIn(text: string, parsed: Parsed): string | undefined {
  if (text.includes("\0")) {
    return "some text is UTF-16, which Windows PowerShell's >> writes. Type those lines again, and save the file as UTF-8.";
  }
  return [
    ...Object.keys(parsed).map((name) => mistakeInSetting(name, parsed)),
    ...text.split(/\r\n?|\n/).map((line, index) => mistakeInLine(line, index + 1, parsed)),
  ].find(Boolean);
}

function mistakeInSetting(name: string, parsed: Parsed): string | undefined {
  const value = parsed[name]!;
  // The parser takes the lines after an open quote, or after a bare "name:", for that name's value.
  const swallowed = /^[ \t]*(?:export +)?(MCP_[A-Z_]+) *=/im.exec(value)?.[1];
  if (swallowed) {
    return `the line of ${swallowed} has become part of the value of "${name}". Close that one's quote, or start its line with #.`;
  }
  const isPath = isPathName(name) || /^([a-z]:|\.\.?)[\\\r\n]|^\\/i.test(value);
  if (isPath && /[\r\n]/.test(value)) {
    return `the path in ${name} has a line break: in double quotes, \\n and \\r stand for one. Put it in single quotes.`;
  }
  const upper = name.toUpperCase();
  if (upper.startsWith("MCP_") && value && parsed[upper] && parsed[upper] !== value) {
    return `${name} and ${upper} are one setting with two values. Delete one of them.`;
  }
  return undefined;
}

function mistakeInLine(line: string, number: number, parsed: Parsed): string | undefined {
  const equals = line.search(/[=＝]/);
  if (equals < 0 || COMMENT.test(line)) return undefined;
  const start = line.slice(0, equals + 1);
  const isInsideValue = (): boolean =>
    Object.values(parsed).some((value) => value.includes(`\n${start}`));

  const [, name, value = ""] = ASSIGNMENT.exec(line) ?? [];
  if (!name && !isInsideValue()) {
    return `line ${number} would be skipped. Write it as NAME=value, with no "set" or "$env:", or start it with #.`;
  }
  const isCut = !/^\s*["'`]/.test(value) && /^([^#]*[^\s#])?#\S/.test(value);
  if (isCut && !isInsideValue()) {
    return `a # would cut the value of ${name} short. Put the value in single quotes, or a space before a comment.`;
  }
  return undefined;
}
