import type { UpgradeReport } from "../../commands/upgrade.js";
import { envFileOf } from "../../core/answers.js";
import { planDiff } from "../../core/diff.js";
import { type CommonFlags, finish, planFields, planText } from "../frame.js";

export function reportUpgrade(flags: CommonFlags, { plan, ...result }: UpgradeReport): void {
  const { conflicts, kept, notes, steps, from, to } = result;
  const visible = plan.changes.filter(({ path }) => !path.startsWith(".mcp-gen/"));
  const withoutSecrets = visible.filter(({ path }) => path !== envFileOf(result.answers));
  const diff = flags.dryRun ? planDiff(withoutSecrets) : undefined;
  const next = visible[0] && !flags.dryRun ? result.next : [];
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
    { ok: conflicts.length === 0, ...planFields(flags, plan), ...result, diff, next },
    lines.filter(Boolean).join("\n"),
  );
}
