import { upgradeProject } from "../commands/upgrade.js";
import { type AnswerFlags, answersFrom } from "../core/answers.js";
import { planDiff } from "../core/diff.js";
import { projectPlan } from "../core/project.js";
import { applyPlan } from "../system/apply.js";
import { requireProject } from "../system/project.js";
import { type CommonFlags, finish, planFields, planText } from "./frame.js";

export async function upgrade(flags: CommonFlags & AnswerFlags): Promise<void> {
  const changed = answersFrom(flags);
  const project = requireProject(process.cwd());
  const result = await upgradeProject(project, changed, flags.storeUrl);
  const { conflicts, kept, notes, to } = result;
  const plan = projectPlan(project);
  applyPlan(plan, flags);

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
    ...conflicts.map(({ path, message }) => `Conflict: ${path} ${message}.`),
    next[0] && `${conflicts[0] ? "Once that is settled" : "Next"}: ${next.join(" && ")}`,
  ];
  finish(
    flags,
    { ok: conflicts.length === 0, ...planFields(flags, plan), ...result, answers, diff, next },
    lines.filter(Boolean).join("\n"),
  );
}
