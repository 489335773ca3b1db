import { isObject } from "../core/json.js";

export type JsonObject = Record<string, unknown>;

export { isObject };

/** A server's value as an object, or an empty one, so that its fields can be read. */
export const fields = (value: unknown): JsonObject => (isObject(value) ? value : {});

export const elements = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);

export function tryParse(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

export const deeperThan = (depth: number, value: unknown): boolean =>
  typeof value === "object" &&
  value !== null &&
  (depth === 0 || Object.values(value).some((child) => deeperThan(depth - 1, child)));
