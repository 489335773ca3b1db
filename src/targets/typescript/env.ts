import { randomBytes } from "node:crypto";
import { parseEnv } from "node:util";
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

/** Adds a setting to `.env`, unless it is there. */
export function setEnv(project: Project, name: string, value: string, comment?: string): void {
  if (getEnv(project, name) !== undefined) return;
  const note = comment ? `# ${comment.replace(/\s+/g, " ")}\n` : "";
  writeEnv(project, `${readEnv(project).trimEnd()}\n\n${note}${envLine(name, value)}\n`);
}

/** Points `.env` at the project's store. An earlier URL stays as a comment. */
export function setStoreUrl(project: Project, given?: string): void {
  if (given !== undefined && given === getEnv(project, "MCP_STORE_URL")) return;
  writeEnv(project, readEnv(project).replace(/^[ \t]*(export +)?MCP_STORE_URL\s*=/gm, "# $&"));
  // compose.yaml cannot be read without it, whichever database the URL names.
  if (project.answers.store === "postgres") setEnv(project, "POSTGRES_PASSWORD", secret());
  if (given !== undefined) return setEnv(project, "MCP_STORE_URL", given);

  const comment = "The database that `docker compose up database` starts.";
  if (project.answers.store === "redis") {
    setEnv(project, "MCP_STORE_URL", "redis://127.0.0.1:6379", comment);
  } else if (project.answers.store === "postgres") {
    const password = encodeURIComponent(getEnv(project, "POSTGRES_PASSWORD")!);
    setEnv(project, "MCP_STORE_URL", `postgres://mcp:${password}@127.0.0.1:5432/mcp`, comment);
  }
}

export function setAuthToken(project: Project): void {
  const { transport, auth } = project.answers;
  if (transport === "stdio" || auth !== "token") return;
  const comment = "user:token pairs. A client sends the header Authorization: Bearer TOKEN.";
  setEnv(project, "MCP_AUTH_TOKENS", `me:${secret()}`, comment);
}
