import { randomUUID } from "node:crypto";

/** Each string and each number of a valid JSON text. */
export const JSON_TOKEN = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]*/g;

/** Like JSON.parse, but a number that JavaScript would round comes as a string of its digits. */
export function parseKeepingDigits(text: string): unknown {
  const parsed: unknown = JSON.parse(text);
  const quoted = text.replace(JSON_TOKEN, (token) =>
    token.startsWith('"') || isExact(token) ? token : `"${token}"`,
  );
  return quoted === text ? parsed : JSON.parse(quoted);
}

function isExact(numeral: string): boolean {
  const value = Number(numeral);
  // Past 2^53 some whole numbers still fit, but an id must not change its type with its last digit.
  if (!/e/i.test(numeral) && Math.abs(value) > Number.MAX_SAFE_INTEGER) return false;
  if (String(value) === numeral) return true;
  if (numeral.length > 100) return false;
  const digits = significantDigits(numeral);
  return significantDigits(value.toPrecision(digits.length || 1)) === digits;
}

const significantDigits = (numeral: string): string =>
  numeral.replace(/e.*|[-.]/gi, "").replace(/^0+|0+$/g, "");

/** Like JSON.stringify, but a bigint is written as a number, with all its digits. */
export function stringifyJson(value: unknown): string {
  // Node 20 has no JSON.rawJSON, so each bigint is first a string that no caller can guess.
  const mark = randomUUID();
  const text = JSON.stringify(value, (_, each: unknown) =>
    typeof each === "bigint" ? `${mark}${each}` : each,
  );
  return text.replace(JSON_TOKEN, (token) =>
    token.startsWith(mark, 1) ? token.slice(1 + mark.length, -1) : token,
  );
}
