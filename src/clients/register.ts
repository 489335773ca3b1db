import { existsSync, readdirSync, realpathSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, isAbsolute, relative, resolve, sep } from "node:path";
import type { ClientName, Scope } from "../core/client-names.js";
import { UsageError } from "../core/errors.js";
import { changeFile, type Change } from "../core/plan.js";
import { readText } from "../system/files.js";
import { addCommand, changeByHand } from "./claude-code.js";
import { clients, type Machine } from "./clients.js";
import { Uneditable, type Entry } from "./document.js";
import { editConfig, NameTaken, snippet, type Edit, type Ownership } from "./edit.js";
import { buildEntry, type Connection } from "./entry.js";

export interface Request extends Ownership {
  client: ClientName;
  scope: Scope;
  name: string;
  root: string;
  connection: Connection;
}

export interface Registration {
  client: ClientName;
  scope: Scope;
  transport: Connection["transport"];
  name: string;
  file: string;
  status: Edit["status"];
  entry: Entry;
  notes: string[];
}

export interface PlannedRegistration {
  registration: Registration;
  changes: Change[];
  /** The client's own command that makes the change, where the file is not ours to write. */
  command?: string[];
}

const thisMachine = (): Machine => ({
  platform: process.platform,
  home: homedir(),
  env: process.env,
  list: (folder) => (existsSync(folder) ? readdirSync(folder) : []),
});

export const userFile = (client: ClientName): string =>
  resolve(clients[client].userFile(thisMachine()));

/** Works out one client's change, and writes nothing. A refusal carries the entry to add by hand. */
export function planRegistration(request: Request): PlannedRegistration {
  const { scope, name, root, connection } = request;
  const client = clients[request.client];
  const path = scope === "user" ? userFile(request.client) : client.projectFile!;
  const file = resolve(root, path);
  const entry = buildEntry(client, scope, connection);
  const refusal = (problem: string, remedy: string) => {
    const lines = snippet(client, name, entry);
    const message = `${problem} ${remedy}, or add this entry yourself:\n\n${lines}`;
    return new UsageError(message, { file, snippet: lines });
  };

  if (scope === "project" && leadsOutside(root, file)) {
    throw refusal(`${file} is a link to a place outside the project.`, "Use --scope user");
  }
  let before: string | undefined;
  let edit: Edit;
  try {
    before = readText(file);
    edit = editConfig(client, before ?? "", name, entry, request);
  } catch (error) {
    if (error instanceof UsageError) throw refusal(error.message, "Run the command again");
    if (!(error instanceof Uneditable)) throw error;
    throw refusal(
      `${file} was left as it is: ${error.message}.`,
      error instanceof NameTaken
        ? "Pass another --name, or --replace to discard that entry"
        : "Mend that and try again",
    );
  }

  const { status, text, warnings } = edit;
  const registration: Registration = {
    client: request.client,
    scope,
    transport: connection.transport,
    name,
    file,
    status,
    entry,
    notes: [...warnings, client.next[scope]!],
  };
  if (status === "unchanged") return { registration, changes: [] };
  if (request.client === "claude-code" && scope === "user") {
    if (status === "updated") throw changeByHand(file, name, entry, edit.entry);
    return { registration, changes: [], command: addCommand(name, entry) };
  }
  // Other servers' secrets may join a per-user file later.
  const isPrivate = edit.holdsSecret || (scope === "user" && before === undefined);
  const mode = isPrivate ? 0o600 : undefined;
  return { registration, changes: changeFile(path, before, text, mode) };
}

function leadsOutside(root: string, file: string): boolean {
  if (!existsSync(root)) return false;
  let present = file;
  while (!existsSync(present)) present = dirname(present);
  const way = relative(realpathSync(root), realpathSync(present));
  return isAbsolute(way) || way.split(sep)[0] === "..";
}
