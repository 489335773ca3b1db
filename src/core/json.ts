import { messageOf, UsageError } from "./errors.js";
import { plainText, refuseConflictMarkers } from "./text.js";

export type JsonObject = Record<string, unknown>;

export const isObject = (value: unknown): value is JsonObject =>
  typeof value === "object" && value !== null && !Array.isArray(value);

/** For data of unknown form: any other value counts as an empty object, or an empty list. */
export const asObject = (value: unknown): JsonObject => (isObject(value) ? value : {});
export const asList = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);

export function tryParse(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** The text of a JSON file. */
export const jsonText = (value: unknown): string => `${JSON.stringify(value, null, 2)}\n`;

/** How deep a file or a message may nest. Code that walks a deeper one could overflow the stack. */
export const maxDepth = 200;
export const tooDeep = `it is nested more than ${maxDepth} levels deep`;

export const isTooDeep = (value: unknown, depth = 1): boolean =>
  typeof value === "object" &&
  value !== null &&
  (depth > maxDepth || Object.values(value).some((each) => isTooDeep(each, depth + 1)));

export const damaged = (path: string, cause: string): UsageError =>
  new UsageError(`${path} is damaged (${cause}). Restore it from version control.`);

/** Parses a file that holds one JSON object. */
export function parseObject(path: string, text: string | undefined): Record<string, any> {
  if (text === undefined) throw damaged(path, "it is missing");
  refuseConflictMarkers(path, text);
  let value;
  try {
    value = JSON.parse(plainText(text));
  } catch (error) {
    throw damaged(path, messageOf(error));
  }
  if (!isObject(value)) throw damaged(path, "it holds no JSON object");
  if (isTooDeep(value)) throw new UsageError(`${path} cannot be read: ${tooDeep}.`);
  return value;
}
