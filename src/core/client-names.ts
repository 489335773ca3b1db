import { oneOf } from "./errors.js";

export const clientNames = [
  "claude-code",
  "claude-desktop",
  "cursor",
  "vscode",
  "gemini",
  "codex",
] as const;
export type ClientName = (typeof clientNames)[number];

export const scopes = ["project", "user"] as const;
export type Scope = (typeof scopes)[number];

/** Parses a comma-separated list of clients, given as `what`. */
export function parseClients(what: string, text: string): ClientName[] {
  return [...new Set(text.split(",").map((name) => oneOf(what, name, clientNames)))];
}
