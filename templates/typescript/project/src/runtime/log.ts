import { pino, type Logger as Pino } from "pino";

export type Logger = Pick<Pino, "debug" | "info" | "warn" | "error">;
export type RootLogger = Pino;

/** The password in a URL. Drivers and libraries quote whole URLs in their errors. */
const URL_PASSWORD = /(:\/\/[^\s/:@"]{0,256}:)[^\s/"]{1,512}@/g;

export function hidePasswords(text: string): string {
  return text.includes("@") ? text.replace(URL_PASSWORD, "$1***@") : text;
}

/** JSON lines on stderr: over stdio, stdout belongs to the protocol. */
export function createLogger(level: string): RootLogger {
  return pino(
    { level, base: undefined, formatters: { level: (label) => ({ level: label }) } },
    { write: (line) => void process.stderr.write(hidePasswords(line)) },
  );
}
