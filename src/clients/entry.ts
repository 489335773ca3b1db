import { existsSync } from "node:fs";
import { basename, isAbsolute, join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import type { Scope } from "../core/client-names.js";
import type { Client } from "./clients.js";
import { asList, asObject, isObject } from "../core/json.js";
import type { Entry } from "./document.js";
import type { Launch } from "./launch.js";
import { ownArgumentsAt } from "./settings.js";

/** How a client reaches the server. */
export type Connection =
  | { transport: "stdio"; interpreter?: string; root: string; script: string; args: string[] }
  | { transport: "http"; url: string; tokenVariable: string | undefined };

export function buildEntry(client: Client, scope: Scope, connection: Connection): Entry {
  if (connection.transport === "http")
    return client.http!(connection.url, connection.tokenVariable);
  const { interpreter, root, script, args } = connection;
  // A desktop application lacks the shell's PATH, while a committed file must suit every checkout.
  const inProject = interpreter
    ? [basename(interpreter, ".exe").replace(/^node.*/, "node"), client.projectPrefix + script]
    : [(client.projectPrefix || "./") + script];
  const anywhere = [...(interpreter ? [interpreter] : []), join(root, script)];
  const [command, ...rest] = scope === "user" ? anywhere : inProject;
  return { ...(client.typedStdio && { type: "stdio" }), command, args: [...rest, ...args] };
}

/** Gives a stdio entry new values. Its launcher stays, as do the variables that are not named. */
export function withLaunch(client: Client, entry: Entry, script: string, launch: Launch): Entry {
  const { args, env, forwarded, saved } = launch;
  const result = { ...entry };
  if (args.length > 0) {
    const present = asList(entry.args);
    result.args = [...present.slice(0, ownArgumentsAt(present, script)), ...args];
  }
  const named = [...Object.keys({ ...env, ...saved }), ...forwarded];
  if (named.length === 0) return result;

  // An old value in the entry would win over the new one in .env.
  const { variable, forwardKey } = client;
  const others = Object.entries(asObject(entry.env)).filter(([name]) => !named.includes(name));
  const references = variable ? forwarded.map((name) => [name, variable(name)]) : [];
  result.env = { ...Object.fromEntries([...others, ...references]), ...env };
  if (isDeepStrictEqual(result.env, {})) delete result.env;
  if (forwardKey) {
    const listed = Array.isArray(entry[forwardKey]) ? entry[forwardKey] : [];
    result[forwardKey] = [...listed.filter((name) => !named.includes(name)), ...forwarded];
    if (isDeepStrictEqual(result[forwardKey], [])) delete result[forwardKey];
  }
  return result;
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
    (headers) => Object.keys(asObject(headers)),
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
