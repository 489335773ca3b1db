// A document is somebody else's data, so any part may have another type than it should.

/** YAML reads `name: 2024` as a number, which its author meant as text. */
export function text(value: unknown): string | undefined {
  if (typeof value === "number") return String(value);
  return typeof value === "string" && value.trim() !== "" ? value : undefined;
}

/** Any value, for a message or a comparison. Not String: YAML aliases can make a list endless. */
export const shown = (value: unknown): string =>
  typeof value === "object" && value !== null ? "(not text)" : String(value);

/** Reads `default: "20"` as the number that belongs there. Anything else stays as it is. */
export function numeral(value: unknown): unknown {
  return typeof value === "string" && /^-?\d+(\.\d+)?$/.test(value) ? Number(value) : value;
}

/** Ends the import of one operation. The message is the reason that the user reads. */
export class Unimportable extends Error {}
