export type Entry = Record<string, unknown>;

/** A client's config file, opened at one server's name. */
export interface ConfigDocument {
  /** All that the file holds. */
  settings: unknown;
  /** The server's present entry, if it has one. */
  entry: Entry | undefined;
  /** Where the file first uses each extension of strict JSON, by line. */
  extensions: Partial<Record<"comments" | "trailing commas", number>>;
  /** The whole text with this entry. Other entries and all comments are kept. */
  write(entry: Entry): string;
}

/** The file is not safe to edit. The message completes "FILE was left as it is: ...". */
export class Uneditable extends Error {}
