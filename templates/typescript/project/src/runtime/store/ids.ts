import { hash, randomBytes, randomUUID } from "node:crypto";

/** 144 random bits, as hex. */
export function randomId(): string {
  return randomBytes(18).toString("hex");
}

/** Whether text from a client could be a `randomId`, and so is safe as part of a record's key. */
export function mayBeId(text: string): boolean {
  return /^\w{1,64}$/.test(text);
}

/** A version for one commit. */
export function newVersion(): string {
  return randomUUID();
}

/** SHA-256, as base64url. */
export function digest(text: string): string {
  return hash("sha256", text, "base64url");
}

/** The digest of a JSON value, whatever the order of its keys. */
export function fingerprint(value: unknown): string {
  return digest(canonicalJson(value));
}

export function canonicalJson(value: unknown): string {
  if (typeof value !== "object" || value === null) return JSON.stringify(value);
  if (Array.isArray(value)) return `[${value.map(canonicalJson).join(",")}]`;
  const field = (key: string): string =>
    `${JSON.stringify(key)}:${canonicalJson((value as Record<string, unknown>)[key])}`;
  return `{${Object.keys(value).sort().map(field).join(",")}}`;
}
