import { existsSync } from "node:fs";
import { isAbsolute, join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import type { Scope } from "../core/client-names.js";
import type { Client } from "./clients.js";
import { isObject } from "../core/json.js";
import type { Entry } from "./document.js";

/** How a client reaches the server. */
export type Connection =
  | { transport: "stdio"; node: string; root: string; script: string; args: string[] }
  | { transport: "http"; url: string; tokenVariable: string | undefined };

export function buildEntry(client: Client, scope: Scope, connection: Connection): Entry {
  if (connection.transport === "http")
    return client.http!(connection.url, connection.tokenVariable);
  const { node, root, script, args } = connection;
  // A desktop application lacks the shell's PATH, while a committed file must suit every checkout.
  const [command, path] =
    scope === "user" ? [node, join(root, script)] : ["node", client.projectPrefix + script];
  return { ...(client.typedStdio && { type: "stdio" }), command, args: [path, ...args] };
}

export function urlOf({ url, httpUrl }: Entry): string | undefined {
  // Gemini CLI reads `httpUrl` first.
  return [httpUrl, url].find((value) => typeof value === "string");
}

export const isNode = (command: unknown): boolean =>
  /(^|[\\/])node(js)?(\.exe)?$/i.test(String(command));

export interface Merged {
  entry: Entry;
  /** The keys that held something of the user's and are gone. */
  dropped: string[];
}

/** Updates an entry of this server. */
export function mergeEntry(present: Entry, fresh: Entry): Merged {
  if (urlOf(present) !== urlOf(fresh)) return redirect(present, fresh);
  const entry = "url" in fresh ? mergeHttp(present, fresh) : mergeStdio(present, fresh);
  return { entry: { ...entry, ...("type" in fresh && { type: fresh.type }) }, dropped: [] };
}

/** The user's arguments and launcher stay. Only a Node that the client may not find is replaced. */
function mergeStdio(present: Entry, fresh: Entry): Entry {
  const command = String(present.command);
  const isLost = isAbsolute(command) ? !existsSync(command) : isAbsolute(String(fresh.command));
  return isNode(command) && isLost ? { ...present, command: fresh.command } : present;
}

/** The user's own way to sign in stays, and ours is not put beside it. */
function mergeHttp(entry: Entry, fresh: Entry): Entry {
  const { httpUrl: _, ...present } = entry;
  const headerNames = [present.headers, present.http_headers, present.env_http_headers].flatMap(
    (headers) => (isObject(headers) ? Object.keys(headers) : []),
  );
  const signsIn =
    headerNames.some((name) => name.toLowerCase() === "authorization") ||
    ["bearer_token_env_var", "headersHelper"].some((key) => key in present);
  if (signsIn) return { ...present, url: fresh.url };
  const { headers } = fresh;
  const joined = isObject(present.headers) &&
    isObject(headers) && { headers: { ...present.headers, ...headers } };
  return { ...present, ...fresh, ...joined };
}

/** Any other setting may be a credential: clients keep adding ways to give one. */
const isPortable = ([key, value]: [string, unknown]): boolean =>
  ["number", "boolean"].includes(typeof value) ||
  /tools|timeout|^(description|alwaysAllow|autoApprove)$/i.test(key);

/** Points an entry at another URL or transport. No credential goes along. */
function redirect(present: Entry, fresh: Entry): Merged {
  const kept = Object.fromEntries(Object.entries(present).filter(isPortable));
  // These keys are ours, as are the arguments that name the script and "stdio". The rest is the user's.
  const isGenerated = (key: string, value: unknown) =>
    ["type", "command", "url", "httpUrl"].includes(key) ||
    isDeepStrictEqual(value, fresh[key]) ||
    (key === "args" && Array.isArray(value) && value.filter((arg) => arg !== "stdio").length < 2);
  const dropped = Object.keys(present).filter(
    (key) => !(key in kept) && !isGenerated(key, present[key]),
  );
  return { entry: { ...kept, ...fresh }, dropped };
}
