// What the project templates of every language share.
import { type Answers, hasDatabase, type StoreName } from "../core/answers.js";

/** The lines of .env.example about the store. */
const storeUrlHelp: Record<StoreName, string> = {
  memory: "# MCP_STORE_URL=memory:",
  sqlite: "# Unset, it is a file in your data folder.\n# MCP_STORE_URL=sqlite:data/store.sqlite",
  redis: `MCP_STORE_URL=redis://127.0.0.1:6379

# The server refuses a Redis that can lose records: a retried write could then run twice. Give Redis
# "appendonly yes", "appendfsync always" and "maxmemory-policy noeviction", or accept that risk:
# MCP_STORE_ALLOW_LOSS=true`,
  postgres: "MCP_STORE_URL=postgres://mcp:PASSWORD@127.0.0.1:5432/mcp",
};

/** The answers, and the facts that follow from them, as a template reads them. */
export function templateData(answers: Answers): object {
  const http = answers.transport !== "stdio";
  return {
    ...answers,
    stdio: answers.transport !== "http",
    http,
    token: http && answers.auth === "token",
    oauth: http && answers.auth === "oauth",
    login: http && answers.auth === "login",
    storeUrlHelp: storeUrlHelp[answers.store],
    database: hasDatabase(answers),
    bundled: answers.ownDatabase ? null : answers.store,
  };
}

/** npm leaves files such as .gitignore out of a package, so templates spell the dot as "_". */
export const outputPath = (template: string): string =>
  template.replace(/\.hbs$/, "").replace(/(^|\/)_/g, "$1.");

/** A file whose path starts with a key is only in projects that meet that key's condition. */
export type Conditions = Record<string, (answers: Answers) => boolean>;

export const isSelected = (path: string, conditions: Conditions, answers: Answers): boolean =>
  Object.entries(conditions).every(([start, holds]) => !path.startsWith(start) || holds(answers));
