import { isDeepStrictEqual } from "node:util";
import type { Client } from "./clients.js";
import { Uneditable, type Entry } from "./document.js";
import { mergeEntry } from "./entry.js";
import { openJson } from "./json.js";
import { openToml } from "./toml.js";

export interface Edit {
  status: "added" | "updated" | "unchanged";
  text: string;
  /** The entry as it is in `text`, with the user's own settings. */
  entry: Entry;
  /** Whether anything in the file, in any entry, may be a secret. */
  holdsSecret: boolean;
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

const maxConfigMb = 32;

/**
 * Text to text: gives `name` its entry in a config file of `client`. Throws Uneditable.
 * `complete` has the last word on the entry, whether that is new or merged.
 */
export function editConfig(
  client: Client,
  text: string,
  name: string,
  fresh: Entry,
  { isOurs, replace }: Ownership = { isOurs: () => true },
  complete: (entry: Entry) => Entry = (entry) => entry,
): Edit {
  if (Buffer.byteLength(text) > maxConfigMb * 2 ** 20) {
    throw new Uneditable(`it is larger than ${maxConfigMb} MB`);
  }
  const body = text.replace(/^\uFEFF/, "");
  const bom = body !== text && !client.refuses.includes("BOM") ? "\uFEFF" : "";
  const open = client.format === "toml" ? openToml : openJson;
  const document = open(body, client.key, name);
  const warnings = client.refuses.flatMap((form) => {
    const line = form !== "BOM" && document.extensions[form];
    return line ? `${client.label} cannot read a file with ${form}, as on line ${line}.` : [];
  });

  const result = (status: Edit["status"], entry: Entry, after = document.write(entry)): Edit => ({
    status,
    text: bom + after,
    entry,
    holdsSecret: holdsSecret(open(after, client.key, name).settings),
    warnings,
  });

  const present = document.entry;
  if (!present) return result("added", complete(fresh));
  if (!isOurs(present)) {
    if (!replace) throw new NameTaken(`its entry "${name}" may be another server`);
    // Its headers and variables are that server's secrets, and must not be sent to this one.
    return result("updated", complete(fresh));
  }
  const { entry: merged, dropped } = mergeEntry(present, fresh);
  const entry = complete(merged);
  if (isDeepStrictEqual(entry, present)) {
    return result(bom + body === text ? "unchanged" : "updated", entry, body);
  }
  if (dropped.length > 0) {
    warnings.push(`These settings were for the old address, and are gone: ${dropped.join(", ")}.`);
  }
  return result("updated", entry);
}

const secretWord = /token|secret|passw|key|auth|credential|:\/\/[^/]*@/i;

/** Whether any string lies under `env` or `headers`, or is named like a secret. `${VAR}` is none. */
function holdsSecret(value: unknown, keys: string[] = []): boolean {
  if (typeof value === "object" && value !== null) {
    return Object.entries(value).some(([key, each]) => holdsSecret(each, [...keys, key]));
  }
  if (typeof value !== "string" || /^(Bearer )?\$\{[^}]*\}$/.test(value)) return false;
  if (keys.some((key) => /env_(var|http)/.test(key))) return false;
  return keys.some((key) => /^env$|headers$/.test(key)) || secretWord.test(keys.at(-1) + value);
}

/** A config file that holds only this entry, for the user to merge by hand. */
export const snippet = (client: Client, name: string, entry: Entry): string =>
  editConfig(client, "", name, entry).text.trimEnd();
