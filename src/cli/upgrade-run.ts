import { upgradeProject } from "../commands/upgrade.js";
import { type AnswerFlags, answersFrom } from "../core/answers.js";
import { planDiff } from "../core/diff.js";
import { type Project, projectPlan } from "../core/project.js";
import type { Save } from "../system/transaction.js";
import { editProject } from "./editing.js";
import { type CommonFlags, finish, planFields, planText } from "./frame.js";

type Flags = CommonFlags & AnswerFlags;

export const upgrade = (flags: Flags): Promise<void> =>
  editProject(flags, (project, save) => upgradeAndReport(flags, project, save));

async function upgradeAndReport(flags: Flags, project: Project, save: Save): Promise<void> {
  const result = await upgradeProject(project, answersFrom(flags), flags.storeUrl);
  const { conflicts, kept, notes, steps, from, to } = result;
  const plan = projectPlan(project);
  save(plan);

  const { answers } = project;
  const visible = plan.changes.filter(({ path }) => !path.startsWith(".mcp-gen/"));
  // .env holds secrets.
  const diff = flags.dryRun ? planDiff(visible.filter(({ path }) => path !== ".env")) : undefined;
  const manager = answers.packageManager;
  const next = visible[0] && !flags.dryRun ? [`${manager} install`, `${manager} run build`] : [];
  const lines = [
    diff,
    visible[0] ? planText(flags, plan) : `Nothing to change for version ${to}.`,
    ...kept.map(({ path, message }) => `${path} ${message}.`),
    ...notes,
    steps[0] &&
      `\nUpgrade steps since ${from}:\n${steps.map(({ text }) => `- ${text}\n`).join("")}`,
    ...conflicts.map(({ path, message }) => `Conflict: ${path} ${message}.`),
    next[0] && `${conflicts[0] ? "Once that is settled" : "Next"}: ${next.join(" && ")}`,
  ];
  finish(
    flags,
    { ok: conflicts.length === 0, ...planFields(flags, plan), ...result, answers, diff, next },
    lines.filter(Boolean).join("\n"),
  );
}
