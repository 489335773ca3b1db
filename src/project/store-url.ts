import { hasDatabase, isUrlOf } from "../core/answers.js";
import { isLoopbackUrl } from "../core/loopback.js";
import type { Project } from "./project.js";
import { getEnv, newSecret, setEnv, unsetEnv } from "./env.js";

/** Where this machine finds the database that compose.yaml can bundle. */
function bundledUrl(project: Project): string {
  if (project.answers.store === "redis") return "redis://127.0.0.1:6379";
  const password = encodeURIComponent(getEnv(project, "POSTGRES_PASSWORD") ?? "");
  return `postgres://mcp:${password}@127.0.0.1:5432/mcp`;
}

/**
 * Compose reads .env too. Only within single quotes does it take `$` and `\` as the server does, so
 * a URL that has them beside a single quote gets another spelling.
 */
const portable = (url: string): string =>
  /[$\\"]/.test(url) ? url.replaceAll("'", "%27").replace(/\\$/, "%5C") : url;

function useBundledDatabase(project: Project): string[] {
  const comment = "The database that `docker compose up database` starts.";
  setEnv(project, "MCP_STORE_URL", bundledUrl(project), comment);
  return [
    "It needs a database: run `docker compose up -d --wait database`, or name your own with `mcp-gen upgrade --store-url URL`.",
  ];
}

/**
 * Points `.env` and the answer `ownDatabase` at the project's store, and gives what the user must
 * know about that. A URL that suits the store is kept unless another is `given`.
 */
export function setStoreUrl(project: Project, given?: string, isNewStore = true): string[] {
  const { answers } = project;
  const { store, transport } = answers;
  const current = getEnv(project, "MCP_STORE_URL");
  const url = given ?? (isUrlOf(store, current) ? current : undefined);

  if (!hasDatabase(answers)) {
    delete answers.ownDatabase;
    if (url) setEnv(project, "MCP_STORE_URL", url);
    else unsetEnv(project, "MCP_STORE_URL");
    return [];
  }

  const isOwn = isNewStore ? url !== bundledUrl(project) : answers.ownDatabase;
  if (url === undefined || (given === undefined && !isOwn)) {
    delete answers.ownDatabase;
    if (store === "postgres" && !getEnv(project, "POSTGRES_PASSWORD")) {
      setEnv(project, "POSTGRES_PASSWORD", newSecret());
    }
    return url === undefined ? useBundledDatabase(project) : [];
  }

  answers.ownDatabase = true;
  if (given !== undefined) setEnv(project, "MCP_STORE_URL", portable(given));

  if (!isLoopbackUrl(url) || transport === "stdio" || url === current) return [];
  return [
    "In a container, a loopback address is the container itself. For compose.yaml, give MCP_STORE_URL a host that containers can reach.",
  ];
}
