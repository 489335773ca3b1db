import type { UpgradeReport } from "../../commands/upgrade.js";
import { envFileOf } from "../../core/answers.js";
import { planDiff } from "../../core/diff.js";
import type { Plan } from "../../core/plan.js";
import { type CommonFlags, finish, planFields, planText } from "../frame.js";

const maxRuntimeLines = 30;

/** A long list of runtime files would bury the changes to the files that the author works in. */
function changesText(flags: CommonFlags, plan: Plan, runtimeFolder?: string): string {
  const isRuntime = ({ path }: { path: string }) =>
    !!runtimeFolder && path.startsWith(runtimeFolder);
  const runtime = plan.changes.filter(isRuntime);
  if (flags.dryRun || runtime.length <= maxRuntimeLines) return planText(flags, plan);
  const count = (action: string) => runtime.filter((change) => change.action === action).length;
  const others = { ...plan, changes: plan.changes.filter((change) => !isRuntime(change)) };
  const summary = `  update  ${runtimeFolder} (${count("create")} files created, ${count("update")} updated, ${count("delete")} deleted)`;
  return [planText(flags, others), summary].filter(Boolean).join("\n");
}

export function reportUpgrade(
  flags: CommonFlags,
  { plan, runtimeFolder, ...result }: UpgradeReport,
): void {
  const { conflicts, kept, notes, steps, from, to } = result;
  const visible = plan.changes.filter(({ path }) => !path.startsWith(".mcp-gen/"));
  const withoutSecrets = visible.filter(({ path }) => path !== envFileOf(result.answers));
  const diff = flags.dryRun ? planDiff(withoutSecrets) : undefined;
  const next = visible[0] && !flags.dryRun ? result.next : [];
  const lines = [
    diff,
    visible[0] ? changesText(flags, plan, runtimeFolder) : `Nothing to change for version ${to}.`,
    ...kept.map(({ path, message }) => `${path} ${message}.`),
    ...notes,
    steps[0] &&
      `\nUpgrade steps since ${from}:\n${steps.map(({ text }) => `- ${text}\n`).join("")}`,
    ...conflicts.map(({ path, message }) => `Conflict: ${path} ${message}.`),
    next[0] && `${conflicts[0] ? "Once that is settled" : "Next"}: ${next.join(" && ")}`,
  ];
  finish(
    flags,
    { ok: conflicts.length === 0, ...planFields(flags, plan), ...result, diff, next },
    lines.filter(Boolean).join("\n"),
  );
}
