import { removeItem } from "../commands/remove.js";
import { UsageError } from "../core/errors.js";
import { projectPlan } from "../core/project.js";
import { applyPlan } from "../system/apply.js";
import { requireProject } from "../system/project.js";
import { type CommonFlags, finish, isInteractive, planFields, planText } from "./frame.js";
import { textValue } from "./question.js";

export async function remove(
  typed: string | undefined,
  flags: CommonFlags & { force?: boolean },
): Promise<void> {
  const project = requireProject(process.cwd());
  const question = { flag: "NAME", message: "What should be removed?", placeholder: "shop" };
  const removal = removeItem(project, await textValue(flags, typed, question));
  const { edited, mentionedIn } = removal;
  const warning = `These files hold your own work: ${edited.join(", ")}.`;

  // --yes takes the default, which is to keep them.
  if (edited[0] && !flags.force && !flags.dryRun) {
    const agreed =
      isInteractive(flags) &&
      (await (await import("./ask.js")).askYesNo(`${warning} Delete them?`));
    if (!agreed) {
      throw new UsageError(`${warning} Nothing was removed. To delete them, add --force.`, {
        edited,
      });
    }
  }

  const plan = projectPlan(project);
  applyPlan(plan, flags);
  const lines = [
    planText(flags, plan),
    flags.dryRun && edited[0] && warning,
    mentionedIn[0] && `Still mentioned in: ${mentionedIn.join(", ")}`,
  ];
  finish(
    flags,
    { ok: true, ...planFields(flags, plan), ...removal },
    lines.filter(Boolean).join("\n"),
  );
}
