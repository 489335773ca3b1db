import { existsSync, readdirSync, realpathSync } from "node:fs";
import { homedir } from "node:os";
import { resolve } from "node:path";
import { isDeepStrictEqual } from "node:util";
import type { Transport } from "../core/answers.js";
import type { ClientName, Scope } from "../core/client-names.js";
import { UsageError } from "../core/errors.js";
import { changeFile, type Change } from "../core/plan.js";
import { isInside, nearestExisting, readText } from "../system/files.js";
import { addCommand, changeByHand } from "./claude-code.js";
import { clients, type Machine } from "./clients.js";
import { Uneditable, type Entry } from "./document.js";
import { editConfig, NameTaken, snippet, type Edit, type Ownership } from "./edit.js";
import { buildEntry, type Connection, withLaunch } from "./entry.js";
import { type Given, type Launch, placeValues } from "./launch.js";
import { givenBy } from "./settings.js";

export interface Request extends Ownership {
  client: ClientName;
  scope: Scope;
  name: string;
  root: string;
  connection: Connection;
  given: Given;
}

export interface Registration {
  client: ClientName;
  scope: Scope;
  transport: Transport;
  name: string;
  file: string;
  status: Edit["status"];
  entry: Entry;
  notes: string[];
}

export interface PlannedRegistration {
  registration: Registration;
  changes: Change[];
  /** The secrets that belong in the project's `.env`. */
  saved: Record<string, string>;
  /** The settings that the entry gives the server, with those that it had before. */
  gives: string[];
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
  const { scope, name, root, connection, given } = request;
  const client = clients[request.client];
  const path = scope === "user" ? userFile(request.client) : client.projectFile!;
  const file = resolve(root, path);
  const { launch, shown, notes } = placeValues(given, { client, scope, root, file });
  const script = connection.transport === "stdio" ? connection.script : "";
  const complete = (values: Launch) => (base: Entry) => withLaunch(client, base, script, values);
  const fresh = buildEntry(client, scope, connection);
  const entry = complete(shown)(fresh);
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
    edit = editConfig(client, before ?? "", name, fresh, request, complete(launch));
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
    notes: [...warnings, ...notes, client.next[scope]!],
  };
  const gives = givenBy(edit.entry, script, given.settings ?? []);
  const planned = { registration, saved: launch.saved, gives };
  if (status === "unchanged") return { ...planned, changes: [] };
  if (client.writesUserFile && scope === "user") {
    if (status === "updated") throw changeByHand(file, name, entry, edit.entry);
    return { ...planned, changes: [], command: addCommand(name, entry) };
  }
  // Other servers' secrets may join a per-user file later.
  const getsSecret = !isDeepStrictEqual(launch, shown);
  const isPrivate = getsSecret || edit.holdsSecret || (scope === "user" && before === undefined);
  const mode = isPrivate ? 0o600 : undefined;
  return { ...planned, changes: changeFile(path, before, text, mode) };
}

function leadsOutside(root: string, file: string): boolean {
  return existsSync(root) && !isInside(realpathSync(root), realpathSync(nearestExisting(file)));
}
