import { randomBytes } from "node:crypto";
import { parseEnv } from "node:util";
import { hasDatabase, isUrlOf } from "../../core/answers.js";
import { UsageError } from "../../core/errors.js";
import type { Project } from "../../core/project.js";
import { plainText, styledLike } from "../../core/text.js";

const header = "# Secrets and local settings. Never commit this file. See .env.example.\n";
const secret = (): string => randomBytes(24).toString("hex");

const readEnv = ({ files }: Project): string => plainText(files.read(".env") ?? header);

export const getEnv = (project: Project, name: string): string | undefined =>
  (parseEnv(readEnv(project)) as NodeJS.Dict<string>)[name];

function writeEnv({ files }: Project, text: string): void {
  files.write(".env", styledLike(files.read(".env") ?? "", text), 0o600);
}

/** The format has no escapes, so this takes the first way of quoting that reads back the same. */
function envLine(name: string, value: string): string {
  if (/^[\w@%+=:,./?-]*$/.test(value)) return `${name}=${value}`;
  const line = ["'", '"', "`"]
    .map((quote) => `${name}=${quote}${value}${quote}`)
    .find((candidate) => (parseEnv(candidate) as NodeJS.Dict<string>)[name] === value);
  if (!line) throw new UsageError(`The value of ${name} has too many kinds of quotes for .env.`);
  return line;
}

/** Adds a setting to `.env`, unless it has a value there. Of two lines, the later one counts. */
function setEnv(project: Project, name: string, value: string, comment?: string): void {
  if (getEnv(project, name)) return;
  const note = comment ? `# ${comment}\n` : "";
  writeEnv(project, `${readEnv(project).trimEnd()}\n\n${note}${envLine(name, value)}\n`);
}

/**
 * Points `.env` at the project's store, and gives what the user must know about that. A URL that
 * suits the store is kept unless another is `given`. Any other stays as a comment.
 */
export function setStoreUrl(project: Project, given?: string): string[] {
  const { store } = project.answers;
  // compose.yaml cannot be read without it, whichever database the URL names.
  if (store === "postgres") setEnv(project, "POSTGRES_PASSWORD", secret());
  const current = getEnv(project, "MCP_STORE_URL");
  if (given === undefined ? isUrlOf(store, current) : given === current) return [];

  writeEnv(project, readEnv(project).replace(/^[ \t]*(export +)?MCP_STORE_URL\s*=/gm, "# $&"));
  if (given !== undefined) setEnv(project, "MCP_STORE_URL", given);
  if (given !== undefined || !hasDatabase(project.answers)) return [];

  const password = encodeURIComponent(getEnv(project, "POSTGRES_PASSWORD") ?? "");
  const local =
    store === "redis" ? "redis://127.0.0.1:6379" : `postgres://mcp:${password}@127.0.0.1:5432/mcp`;
  setEnv(project, "MCP_STORE_URL", local, "The database that `docker compose up database` starts.");
  return [
    "It needs a database: run `docker compose up -d --wait database`, or set MCP_STORE_URL in .env.",
  ];
}

/** Gives `.env` what it can for signing in over HTTP, and the user the rest to know. */
export function setAuth(project: Project): string[] {
  const { transport, auth } = project.answers;
  if (transport === "stdio") return [];
  const notes = [];
  if (auth === "token") {
    const comment = "user:token pairs. A client sends the header Authorization: Bearer TOKEN.";
    setEnv(project, "MCP_AUTH_TOKENS", `me:${secret()}`, comment);
    notes.push("The token for HTTP clients is in .env.");
  }
  if (auth === "oauth" && !getEnv(project, "MCP_OAUTH_ISSUER")) {
    notes.push("Set MCP_OAUTH_ISSUER in .env to serve HTTP.");
  }
  if ((getEnv(project, "MCP_AUTH")?.toLowerCase() || auth) !== auth) {
    notes.push(`MCP_AUTH in .env still overrides the new default, ${auth}.`);
  }
  return notes;
}
