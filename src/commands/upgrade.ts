import type { Answers } from "../core/answers.js";
import { UsageError } from "../core/errors.js";
import type { Project } from "../core/project.js";
import { manifest } from "../system/own-package.js";
import { getEnv, setAuth, setStoreUrl } from "../targets/typescript/env.js";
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
  const newUrl = storeUrl !== undefined && storeUrl !== getEnv(project, "MCP_STORE_URL");
  if (answers.store !== before.store || newUrl) {
    notes.push(
      "Stored data does not move: the new store starts without the old one's records, handles, tasks and idempotency keys.",
      ...setStoreUrl(project, storeUrl),
    );
  }
  if (before.transport === "stdio" || answers.auth !== before.auth) notes.push(...setAuth(project));
  if (answers.packageManager !== before.packageManager) {
    notes.push(`Delete node_modules and ${before.packageManager}'s lockfile before you install.`);
  }
  return { from, to, ...result, notes };
}
