import { pino } from "pino";
import type { EngineLogger } from "../engine/engine.js";
import { stackOf } from "../engine/text.js";

/** Drivers and libraries quote whole URLs and headers in their errors. */
const URL_PASSWORD = /(:\/\/[^\s/:@"]{0,256}:)[^\s/"]{1,512}@/g;
const URL_TOKEN = /(https?:\/\/)[\w.~%-]{1,512}@/g;
const QUERY_VALUE = /([?&#][\w.%[\]-]{1,64}=)[^\s&"'\\]+/g;
const AUTHORIZATION = /\b((?:Bearer|Basic) )[\w.~+/=-]{16,}/g;

const SECRET_SETTING =
  /TOKEN|SECRET|PASSW|PASSPHRASE|CREDENTIAL|WEBHOOK|DSN|COOKIE|AUTHORIZATION|(API|ACCESS|PRIVATE).?KEY|(^|_)(KEYS?|PAT|PASS|AUTH)$|_PWD$/i;
/** A shorter value may be an ordinary word, and hiding that would damage the text around it. */
const MIN_SECRET_CHARS = 12;

export function isSecretName(name: string): boolean {
  return SECRET_SETTING.test(name);
}

/** Gives the function that hides, in a line for the log, what looks like a secret or is one. */
export function secretMask(env: Record<string, string | undefined> = {}): (line: string) => string {
  const secrets = Object.entries(env)
    .flatMap(([name, value = ""]) => (isSecretName(name) ? value.split(",") : []))
    .flatMap((value) => [value.trim(), value.slice(value.lastIndexOf(":") + 1).trim()])
    .filter((value) => value.length >= MIN_SECRET_CHARS && !/^[./]/.test(value))
    // A line is JSON, and it may quote a URL.
    .flatMap((value) => [
      ...new Set([JSON.stringify(value).slice(1, -1), value, encodeURIComponent(value)]),
    ]);
  return (line) => {
    let masked = line;
    if (masked.includes("@")) {
      masked = masked.replace(URL_PASSWORD, "$1***@").replace(URL_TOKEN, "$1***@");
    }
    if (masked.includes("=")) masked = masked.replace(QUERY_VALUE, "$1***");
    if (masked.includes(" ")) masked = masked.replace(AUTHORIZATION, "$1***");
    for (const secret of secrets) {
      if (masked.includes(secret)) masked = masked.replaceAll(secret, "***");
    }
    return masked;
  };
}

/** JSON lines. `env` holds the settings whose secret values must never be written. */
export function createLogger(
  level: string,
  write: (line: string) => unknown,
  env?: Record<string, string | undefined>,
): EngineLogger {
  const mask = secretMask(env);
  // pino would write all of an error's fields, which often hold a request with its credentials.
  const errorText = (value: unknown): unknown => (value instanceof Error ? stackOf(value) : value);
  const log = pino(
    {
      level,
      base: undefined,
      formatters: { level: (label) => ({ level: label }) },
      serializers: { err: errorText, error: errorText },
    },
    { write: (line) => void write(mask(line)) },
  );
  return Object.assign(log, { hideSecrets: mask }) as EngineLogger;
}
