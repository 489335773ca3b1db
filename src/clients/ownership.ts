// Whether an entry that is already in a client's file is this server's. A guess counts as no: the
// entry may be another server's, with that server's credentials.
import { isAbsolute, join, resolve } from "node:path";
import type { Scope } from "../core/client-names.js";
import { asList } from "../core/json.js";
import { isLoopbackUrl } from "../core/loopback.js";
import { realPath } from "../system/files.js";
import type { Entry } from "./document.js";
import { type Connection, isNode, urlOf } from "./entry.js";

interface Identity {
  root: string;
  script: string | undefined;
  /** From the server's own settings. */
  url: string | undefined;
}

const projectVariable = /^\$\{(workspaceFolder|CLAUDE_PROJECT_DIR(:-\.)?)\}(?=$|[\\/])/;

function runsScript(entry: Entry, root: string, script: string, scope: Scope): boolean {
  // In a user's file, a variable or a relative path stands for whichever folder is open.
  const expand = (path: string) =>
    scope === "project" ? path.replace(projectVariable, () => root) : path;
  const cwd = expand(typeof entry.cwd === "string" ? entry.cwd : ".");
  // Another program, such as docker or ssh, may take a relative path from somewhere else.
  const knowsFolder = scope === "project" || isAbsolute(cwd);
  return [entry.command, ...asList(entry.args)]
    .map((word) => expand(String(word)))
    .filter((path, at) => isAbsolute(path) || (knowsFolder && (at === 0 || isNode(entry.command))))
    .some((path) => realPath(resolve(root, cwd, path)) === realPath(join(root, script)));
}

export function isOurs(entry: Entry, server: Identity, scope: Scope, wanted: Connection): boolean {
  const url = urlOf(entry);
  if (url === undefined) {
    return server.script !== undefined && runsScript(entry, server.root, server.script, scope);
  }
  if (wanted.transport === "http" && url === wanted.url) return true;
  // Any of the user's projects may listen on this project's loopback port.
  const isShared = scope === "user" && isLoopbackUrl(url);
  return url === server.url && !isShared;
}
