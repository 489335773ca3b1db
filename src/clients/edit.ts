import { isDeepStrictEqual } from "node:util";
import type { Client } from "./clients.js";
import { Uneditable, type Entry } from "./document.js";
import { mergeEntry } from "./entry.js";
import { openJson } from "./json.js";
import { openToml } from "./toml.js";

export interface Edit {
  status: "added" | "updated" | "unchanged";
  text: string;
  warnings: string[];
}

/** The entry of this name belongs to another server. */
export class NameTaken extends Uneditable {}

/** Whose entry is already there under the name. Ours is merged; another server's is never. */
export interface Ownership {
  isOurs(present: Entry): boolean;
  /** Whether another server's entry is replaced rather than refused. */
  replace?: boolean;
}

/** Text to text: gives `name` its entry in a config file of `client`. Throws Uneditable. */
export function editConfig(
  client: Client,
  text: string,
  name: string,
  fresh: Entry,
  { isOurs, replace }: Ownership = { isOurs: () => true },
): Edit {
  const body = text.replace(/^\uFEFF/, "");
  const bom = body !== text && !client.refuses.includes("BOM") ? "\uFEFF" : "";
  const document = (client.format === "toml" ? openToml : openJson)(body, client.key, name);
  const warnings = client.refuses.flatMap((form) => {
    const line = form !== "BOM" && document.extensions[form];
    return line ? `${client.label} cannot read a file with ${form}, as on line ${line}.` : [];
  });

  const present = document.entry;
  if (!present) return { status: "added", text: bom + document.write(fresh), warnings };
  const { entry, dropped } = mergeEntry(present, fresh);
  if (isDeepStrictEqual(entry, present)) {
    return { status: bom + body === text ? "unchanged" : "updated", text: bom + body, warnings };
  }
  if (!isOurs(present)) {
    if (!replace) throw new NameTaken(`its entry "${name}" is another server`);
    // Its headers and variables are that server's secrets, and must not be sent to this one.
    return { status: "updated", text: bom + document.write(fresh), warnings };
  }
  if (dropped.length > 0) {
    warnings.push(`The entry lost its settings for the other transport: ${dropped.join(", ")}.`);
  }
  return { status: "updated", text: bom + document.write(entry), warnings };
}

/** A config file that holds only this entry, for the user to merge by hand. */
export const snippet = (client: Client, name: string, entry: Entry): string =>
  editConfig(client, "", name, entry).text.trimEnd();
