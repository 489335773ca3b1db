import { existsSync } from "node:fs";
import { isAbsolute, join, resolve } from "node:path";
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

const transportKeys = {
  stdio: ["command", "args", "env", "env_vars", "envFile", "cwd", "dev"],
  http: [
    "url",
    "httpUrl",
    "headers",
    "headersHelper",
    "http_headers",
    "env_http_headers",
    "bearer_token_env_var",
    "auth",
    "oauth",
  ],
};

/**
 * Keeps what the user added to our entry, such as a timeout or a header. Settings of the other
 * transport must go: Codex loads no config at all with an `env` beside a `url`.
 */
export function mergeEntry(present: Entry, fresh: Entry): { entry: Entry; dropped: string[] } {
  const stale = [...transportKeys["url" in fresh ? "stdio" : "http"], "type", "httpUrl"];
  const kept = Object.entries(present).filter(([key]) => key in fresh || !stale.includes(key));
  const entry = { ...Object.fromEntries(kept), ...fresh };
  if (isObject(present.headers) && isObject(fresh.headers)) {
    entry.headers = { ...fresh.headers, ...present.headers };
  }
  const replaced = ["type", "command", "args", "url", "httpUrl"];
  const dropped = Object.keys(present).filter((key) => !(key in entry) && !replaced.includes(key));
  return { entry, dropped };
}

/** Whether an entry can be an earlier one of ours, rather than another server of the same name. */
export function isOurs(
  entry: Entry,
  root: string,
  script: string | undefined,
  urls: (string | undefined)[],
): boolean {
  const url = entry.url ?? entry.httpUrl;
  if (typeof url === "string") {
    return urls.includes(url) || /^http:\/\/(127\.0\.0\.1|localhost|\[::1\]):\d+\/mcp$/.test(url);
  }
  const args: unknown[] = Array.isArray(entry.args) ? entry.args : [];
  return args.some((arg) => {
    const path = String(arg)
      .replaceAll("\\", "/")
      .replace(/^\$\{[^}]*\}\//, "");
    if (!script || !`/${path}`.endsWith(`/${script}`)) return false;
    // Many servers start from build/index.js. A folder that is gone is taken for this one, moved.
    const folder = resolve(root, path.slice(0, -script.length));
    return folder === root || (isAbsolute(String(arg)) && !existsSync(folder));
  });
}
