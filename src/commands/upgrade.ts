import type { Answers } from "../core/answers.js";
import { stepsFor, type UpgradeStep } from "../core/changelog.js";
import { UsageError } from "../core/errors.js";
import type { Project } from "../core/project.js";
import { isNewer } from "../core/version.js";
import { manifest, readChangelog } from "../system/own-package.js";
import { authInForce, changeAuth } from "../targets/typescript/auth.js";
import { getEnv } from "../targets/typescript/env.js";
import { importsPackage } from "../targets/typescript/item-files.js";
import { setStoreUrl } from "../targets/typescript/store-url.js";
import { syncManaged, type SyncResult } from "../targets/typescript/sync.js";

export interface Upgrade extends SyncResult {
  from: string;
  to: string;
  notes: string[];
  /** What the versions since `from` ask of this project's author. */
  steps: UpgradeStep[];
}

function changeStore(project: Project, before: Answers, storeUrl?: string): string[] {
  const { answers } = project;
  const oldUrl = getEnv(project, "MCP_STORE_URL");
  const notes = setStoreUrl(project, storeUrl, answers.store !== before.store);
  const isSame =
    answers.store === before.store &&
    answers.ownDatabase === before.ownDatabase &&
    getEnv(project, "MCP_STORE_URL") === oldUrl;
  if (isSame) return notes;
  return [
    "Stored data does not move: the new store starts without the old one's records, handles, tasks and idempotency keys.",
    ...notes,
  ];
}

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
  const oldAuth = authInForce(project);
  const answers = { ...before, ...changed };
  Object.assign(project, { version: to, answers });

  const notes = [
    ...(changed.store ? changeStore(project, before, storeUrl) : []),
    ...changeAuth(project, oldAuth, changed.auth !== undefined),
  ];
  if (answers.packageManager !== before.packageManager) {
    notes.push(`Delete node_modules and ${before.packageManager}'s lockfile before you install.`);
  }
  const result = await syncManaged(project, { inUse: (name) => importsPackage(project, name) });
  const onThisMachine = { ...answers, auth: authInForce(project) as Answers["auth"] };
  const steps = stepsFor(readChangelog(), from, [answers, onThisMachine]);
  return { from, to, ...result, notes, steps };
}
