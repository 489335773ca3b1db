import { type Answers, changeFeatures, type FeatureFlags, featureNames } from "../core/answers.js";
import { stepsFor, type UpgradeStep } from "../project/changelog.js";
import { UsageError } from "../core/errors.js";
import type { Plan } from "../core/plan.js";
import type { Project } from "../project/project.js";
import { isNewer } from "../core/version.js";
import { manifest, readChangelog } from "../system/own-package.js";
import { authInForce, changeAuth } from "../project/auth.js";
import { getEnv } from "../project/env.js";
import { renewFingerprints } from "../project/fingerprints.js";
import { setStoreUrl } from "../project/store-url.js";
import { type Finding, syncManaged, type SyncResult } from "../project/sync.js";
import { checkAnswers, targetOf } from "../targets/registry.js";
import { type EditOptions, editProject } from "./editing.js";

export interface Upgrade extends SyncResult {
  from: string;
  to: string;
  notes: string[];
  /** What the versions since `from` ask of this project's author. */
  steps: UpgradeStep[];
}

const managerOf = (answers: Answers): string => targetOf(answers).toolchain(answers).manager;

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

/** The author's files that import a managed file which the upgrade deletes. */
function brokenImports(project: Project): Finding[] {
  const gone = project.files
    .changes()
    .flatMap(({ action, path }) => (action === "delete" ? path : []));
  if (gone.length === 0) return [];
  const { importers } = targetOf(project.answers).items.usersOf(project, gone, []);
  const message = "imports a file that has moved or gone; use the runtime's stable exports instead";
  return importers.map((path) => ({ path, message }));
}

/** Brings a project in memory to this version, and to any answers that have changed. */
export async function upgradeProject(
  project: Project,
  changed: Partial<Answers>,
  storeUrl?: string,
  features: FeatureFlags = {},
): Promise<Upgrade> {
  const { version: from, answers: before } = project;
  const to = manifest.version;
  if (isNewer(from, to)) {
    throw new UsageError(
      `This project is at version ${from} and this mcp-gen is ${to}, which would be a downgrade. Update mcp-gen first.`,
    );
  }
  const oldAuth = authInForce(project);
  const answers = { ...before, ...changed, features: changeFeatures(before.features, features) };
  checkAnswers(answers, featureNames(features.without));
  Object.assign(project, { version: to, answers });

  const notes = [
    ...(changed.store ? changeStore(project, before, storeUrl) : []),
    ...changeAuth(project, oldAuth, changed.auth !== undefined),
  ];
  if (managerOf(answers) !== managerOf(before)) {
    notes.push(`Delete node_modules and ${before.packageManager}'s lockfile before you install.`);
  }
  const { managed, items } = targetOf(answers);
  notes.push(...(managed.prepare?.(project, before) ?? []));
  const result = await syncManaged(project, managed);
  result.conflicts.push(...brokenImports(project));
  renewFingerprints(project, items);
  const onThisMachine = { ...answers, auth: authInForce(project) as Answers["auth"] };
  const codeHasAny = (words: string[]) => items.usersOf(project, [], words).mentionedIn.length > 0;
  const steps = stepsFor(readChangelog(), from, [answers, onThisMachine], codeHasAny);
  return { from, to, ...result, notes, steps };
}

export interface UpgradeReport extends Upgrade {
  plan: Plan;
  answers: Answers;
  /** The commands that bring a changed project into service. */
  next: string[];
  runtimeFolder?: string;
}

export const upgrade = (
  changed: Partial<Answers>,
  options: EditOptions & FeatureFlags & { storeUrl?: string },
): Promise<UpgradeReport> =>
  editProject(options, async (project) => {
    const result = await upgradeProject(project, changed, options.storeUrl, options);
    const { answers } = project;
    const { managed, toolchain } = targetOf(answers);
    const { install, build } = toolchain(answers).commands;
    return { ...result, answers, next: [install, build], runtimeFolder: managed.runtimeFolder };
  });
