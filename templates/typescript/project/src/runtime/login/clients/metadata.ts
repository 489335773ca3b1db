export interface Client {
  /** Its own claim, which nobody has checked. */
  name: string;
  redirectUris: string[];
  /** The host that serves its metadata document, if it has one. This much is proven. */
  publisher?: string;
}

const MAX_NAME_CHARS = 80;

/** One short line, without the characters that could hide or reorder the text of a page. */
export function displayName(name: string | null | undefined): string {
  const plain = (name ?? "").replace(/[\p{Cc}\p{Bidi_Control}\s]+/gu, " ").trim();
  return [...plain].slice(0, MAX_NAME_CHARS).join("") || "An unnamed client";
}
