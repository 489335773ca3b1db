import { envFileOf } from "../core/answers.js";
import type { Project } from "./project.js";
import { getEnv, newSecret, setEnv, unsetEnv } from "./env.js";
import { ensureLoginSecret, loginTodo } from "./login.js";

/** The user of every call over stdio, and over HTTP without auth. */
const localUser = "local";
/** The user of a new project's token. */
const firstUser = "me";

/** How this machine's HTTP callers sign in, if there are any: `.env` wins over the answer. */
export function authInForce(project: Project): string | undefined {
  const { transport, auth } = project.answers;
  return transport === "stdio" ? undefined : getEnv(project, "MCP_AUTH")?.toLowerCase() || auth;
}

const tokenPairs = (project: Project): string[] =>
  (getEnv(project, "MCP_AUTH_TOKENS") ?? "").split(",").flatMap((pair) => pair.trim() || []);

const whereTokenIs = ({ answers }: Project): string =>
  `The token for HTTP clients is in ${envFileOf(answers)}.`;

function addToken(project: Project, user: string): void {
  const pairs = [...tokenPairs(project), `${user}:${newSecret()}`];
  const comment = "user:token pairs. A client sends the header Authorization: Bearer TOKEN.";
  setEnv(project, "MCP_AUTH_TOKENS", pairs.join(), comment);
}

/** What the author must still do before anyone can sign in. */
function setUpNotes(project: Project): string[] {
  const auth = authInForce(project);
  if (auth === "login") return loginTodo(project);
  if (auth === "custom")
    return [
      "HTTP lets nobody in but those whom authenticate in src/server.ts accepts, so write it first.",
    ];
  return auth === "oauth" && !getEnv(project, "MCP_OAUTH_ISSUER")
    ? [`Set MCP_OAUTH_ISSUER in ${envFileOf(project.answers)} to serve HTTP.`]
    : [];
}

/** For an auth that the user chose, and that a server without HTTP has no use for. */
function unusedNotes({ answers: { auth, transport } }: Project): string[] {
  if (transport !== "stdio" || auth === "none") return [];
  return [
    `--auth ${auth} applies only to HTTP, and this server has only stdio. To add HTTP: mcp-gen upgrade --transport both`,
  ];
}

/** Gives a new project's `.env` what it can for signing in, and the user the rest to know. */
export function setUpAuth(project: Project): string[] {
  if (authInForce(project) === "login") ensureLoginSecret(project);
  // Token auth is the default, so nobody may have chosen it.
  if (!authInForce(project)) return project.answers.auth === "token" ? [] : unusedNotes(project);
  if (authInForce(project) !== "token") return setUpNotes(project);
  addToken(project, firstUser);
  return [whereTokenIs(project)];
}

/** Leaves nothing in `.env` that would overrule the answer. */
function enforceAuth(project: Project, before: string | undefined): string[] {
  const { auth, transport } = project.answers;
  if (auth !== "none") unsetEnv(project, "MCP_ALLOW_UNAUTHENTICATED");
  const saved = getEnv(project, "MCP_AUTH")?.toLowerCase();
  // The last build has the old default until it is built again, so .env has to say it too.
  if (auth !== "none" && before && before !== auth) setEnv(project, "MCP_AUTH", auth);
  else if (saved !== auth) unsetEnv(project, "MCP_AUTH");

  const inShell = process.env.MCP_AUTH?.toLowerCase();
  if (!inShell || inShell === auth || transport === "stdio") return [];
  return [`Your environment has MCP_AUTH=${inShell}, which wins over the project. Unset it.`];
}

function tokenNotes(project: Project, before: string | undefined): string[] {
  const pairs = tokenPairs(project);
  const wasLocal = before === undefined || before === "none";
  const hasLocal = pairs.some((pair) => pair.split(":")[0]!.trim() === localUser);
  if (wasLocal ? !hasLocal : pairs.length === 0) {
    addToken(project, before === "token" ? firstUser : localUser);
  }
  return [
    wasLocal
      ? `${whereTokenIs(project)} That of the user "${localUser}" reaches the data stored so far.`
      : whereTokenIs(project),
  ];
}

/** Records belong to a user, and each way of signing in names its users differently. */
function dataNotes(
  before: string | undefined,
  now: string | undefined,
  isWorker: boolean,
): string[] {
  const [from, to] = [before ?? "none", now ?? "none"];
  if (from === to || (from === "none" && to === "token")) return [];
  if (from === "none") {
    return [
      `What is stored so far belongs to the user "${localUser}", and no other user sees it: each starts with no records, handles or idempotency keys. Nothing is deleted. It stays reachable ${isWorker ? "" : "over stdio, or "}with MCP_AUTH=token and MCP_AUTH_TOKENS=${localUser}:TOKEN.`,
    ];
  }
  return [
    `What users stored under --auth ${from} is not deleted, but callers now count as other users and do not see it. That auth reaches it again.`,
  ];
}

/**
 * Brings `.env` in line with an upgrade's answers. `before` is what `authInForce` gave before it,
 * and `isChosen` is whether the user has just named the auth.
 */
export function changeAuth(
  project: Project,
  before: string | undefined,
  isChosen: boolean,
): string[] {
  const notes = isChosen ? [...enforceAuth(project, before), ...unusedNotes(project)] : [];
  const now = authInForce(project);
  if (now && now !== project.answers.auth) {
    notes.push(
      `MCP_AUTH=${now} in ${envFileOf(project.answers)} is in force. To change that, give --auth.`,
    );
  }
  if (!isChosen && now === before) return notes;
  if (now === "login") ensureLoginSecret(project);
  if (now === "token") notes.push(...tokenNotes(project, before));
  const isWorker = project.answers.platform === "workers";
  return [...notes, ...setUpNotes(project), ...dataNotes(before, now, isWorker)];
}
