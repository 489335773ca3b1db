import type { Answers } from "../core/answers.js";
import { UsageError } from "../core/errors.js";
import type { Project } from "../core/project.js";
import { manifest } from "../system/own-package.js";
import { getEnv, setAuthToken, setStoreUrl } from "../targets/typescript/env.js";
import { importsPackage } from "../targets/typescript/item-files.js";
import { syncManaged, type SyncResult } from "../targets/typescript/sync.js";

export interface Upgrade extends SyncResult {
  from: string;
  to: string;
  notes: string[];
}

/** Pre-releases count as their release: there is no order among them to protect. */
const isNewer = (version: string, than: string): boolean =>
  version.split("-")[0]!.localeCompare(than.split("-")[0]!, "en", { numeric: true }) > 0;

/** Brings a project in memory to this version, and to any answers that have changed. */
export async function upgradeProject(
  project: Project,
  changed: Partial<Answers>,
  storeUrl?: string,
): Promise<Upgrade> {
  const { version: from, answers: before } = project;
  const to = manifest.version;
  if (isNewer(from, to)) {
    throw new UsageError(
      `This project is at version ${from} and this mcp-gen is ${to}, which would be a downgrade. Update mcp-gen first.`,
    );
  }
  const answers = { ...before, ...changed };
  Object.assign(project, { version: to, answers });
  const result = await syncManaged(project, { inUse: (name) => importsPackage(project, name) });

  const notes: string[] = [];
  if (answers.store !== before.store || storeUrl !== undefined) {
    setStoreUrl(project, storeUrl);
    notes.push(
      "Stored data does not move: the new store starts without the old one's records, handles, tasks and idempotency keys.",
    );
  }
  const http = answers.transport !== "stdio";
  if (http && (before.transport === "stdio" || answers.auth !== before.auth)) {
    setAuthToken(project);
    if (answers.auth === "oauth") notes.push("Set MCP_OAUTH_ISSUER in .env.");
    if ((getEnv(project, "MCP_AUTH") || answers.auth) !== answers.auth) {
      notes.push(`MCP_AUTH in .env still overrides the new default, ${answers.auth}.`);
    }
  }
  return { from, to, ...result, notes };
}
