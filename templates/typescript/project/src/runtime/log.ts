import { inspect } from "node:util";
import { pino, type Logger as Pino } from "pino";

export type Logger = Pick<Pino, "debug" | "info" | "warn" | "error">;
export type RootLogger = Pino;

/** The password in a URL. Drivers and libraries quote whole URLs in their errors. */
const URL_PASSWORD = /(:\/\/[^\s/:@"]{0,256}:)[^\s/"]{1,512}@/g;

export function hidePasswords(text: string): string {
  return text.includes("@") ? text.replace(URL_PASSWORD, "$1***@") : text;
}

/** JSON lines on stderr: over stdio, stdout belongs to the protocol. */
export function createLogger(
  level: string,
  write: (line: string) => unknown = (line) => process.stderr.write(line),
): RootLogger {
  return pino(
    { level, base: undefined, formatters: { level: (label) => ({ level: label }) } },
    { write: (line) => void write(hidePasswords(line)) },
  );
}

/** Stacks and causes only: an error's other fields often hold a request, with its credentials. */
export function stackOf(error: unknown, depth: number = 0): string {
  if (!(error instanceof Error)) return inspect(error, { depth: 0, maxStringLength: 2000 });
  const stack = (error.stack ?? error.message).slice(0, 8000);
  return error.cause && depth < 3
    ? `${stack}\nCaused by ${stackOf(error.cause, depth + 1)}`
    : stack;
}
