// The `.env` of a project whose users sign in at a provider.
import { envFileOf } from "../core/answers.js";
import { getEnv, newSecret, setEnv } from "./env.js";
import type { Project } from "./project.js";

const providerSettings = [
  "MCP_LOGIN_PROVIDER",
  "MCP_LOGIN_CLIENT_ID",
  "MCP_LOGIN_CLIENT_SECRET",
  "MCP_LOGIN_ALLOW",
];

/** An existing secret stays: another one would sign everyone out. */
export function ensureLoginSecret(project: Project): void {
  if (getEnv(project, "MCP_SECRET")) return;
  setEnv(project, "MCP_SECRET", newSecret(), "Protects sign-ins. Changing it signs everyone out.");
}

/** What the author still has to do before anyone can sign in. */
export function loginTodo(project: Project): string[] {
  const setting = (name: string): string | undefined => process.env[name] || getEnv(project, name);
  const missing = [...providerSettings, "MCP_SECRET"].filter((name) => !setting(name));
  if (missing.length === 0) return [];
  const url = setting("MCP_PUBLIC_URL") || `http://127.0.0.1:${setting("PORT") || 3000}`;
  const callback = `${url.replace(/(\/mcp)?\/*$/, "")}/login/callback`;
  const file = envFileOf(project.answers);
  return [
    `To serve HTTP, register an app at GitHub, Google or an OpenID Connect provider, with the callback ${callback}. Then set these in ${file}, as ${file}.example describes: ${missing.join(", ")}.`,
  ];
}
