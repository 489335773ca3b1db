import { isObject } from "../core/json.js";

/** A document is somebody else's data: every part is read through these, whatever it should be. */
export type Json = Record<string, unknown>;

export { isObject };

export function object(value: unknown): Json {
  return isObject(value) ? value : {};
}

export function list(value: unknown): unknown[] {
  return Array.isArray(value) ? value : [];
}

/** YAML reads `name: 2024` as a number, which its author meant as text. */
export function text(value: unknown): string | undefined {
  if (typeof value === "number") return String(value);
  return typeof value === "string" && value.trim() !== "" ? value : undefined;
}

/** Any value, for a message or a comparison. Not String: YAML aliases can make a list endless. */
export const shown = (value: unknown): string =>
  typeof value === "object" && value !== null ? "(not text)" : String(value);

/** The other way round: `default: "20"` where a number belongs. Anything else stays as it is. */
export function numeral(value: unknown): unknown {
  return typeof value === "string" && /^-?\d+(\.\d+)?$/.test(value) ? Number(value) : value;
}

/** Ends the import of one operation. The message is the reason that the user reads. */
export class Unimportable extends Error {}
