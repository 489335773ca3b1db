import { messageOf, UsageError } from "./errors.js";
import { plainText } from "./text.js";

export const isObject = (value: unknown): value is Record<string, unknown> =>
  typeof value === "object" && value !== null && !Array.isArray(value);

export const damaged = (path: string, cause: string): UsageError =>
  new UsageError(`${path} is damaged (${cause}). Restore it from version control.`);

/** Parses a file that holds one JSON object. */
export function parseObject(path: string, text: string | undefined): Record<string, any> {
  if (text === undefined) throw damaged(path, "it is missing");
  let value;
  try {
    value = JSON.parse(plainText(text));
  } catch (error) {
    throw damaged(path, messageOf(error));
  }
  if (!isObject(value)) throw damaged(path, "it holds no JSON object");
  return value;
}
