import { removeItem } from "../commands/remove.js";
import { UsageError } from "../core/errors.js";
import { projectPlan } from "../core/project.js";
import { editProject, readProject } from "./editing.js";
import { type CommonFlags, finish, isInteractive, planFields, planText } from "./frame.js";
import { textValue } from "./question.js";

const warning = (edited: string[]): string =>
  `These files hold your own work: ${edited.join(", ")}.`;

export async function remove(
  typed: string | undefined,
  flags: CommonFlags & { force?: boolean },
): Promise<void> {
  const seen = await readProject(flags);
  const question = { flag: "NAME", message: "What should be removed?", placeholder: "shop" };
  const name = await textValue(flags, typed, question);

  // --yes takes the default, which is to keep them.
  const guarded = !flags.force && !flags.dryRun;
  const asked = guarded && isInteractive(flags) ? removeItem(seen, name).edited : [];
  const agreed =
    asked[0] && (await (await import("./ask.js")).askYesNo(`${warning(asked)} Delete them?`));

  await editProject(flags, (project, save) => {
    const removal = removeItem(project, name);
    const { edited, mentionedIn } = removal;
    if (guarded && edited.some((path) => !agreed || !asked.includes(path))) {
      const message = `${warning(edited)} Nothing was removed. To delete them, add --force.`;
      throw new UsageError(message, { edited });
    }

    const plan = projectPlan(project);
    save(plan);
    const lines = [
      planText(flags, plan),
      flags.dryRun && edited[0] && warning(edited),
      mentionedIn[0] && `Still mentioned in: ${mentionedIn.join(", ")}`,
    ];
    finish(
      flags,
      { ok: true, ...planFields(flags, plan), ...removal },
      lines.filter(Boolean).join("\n"),
    );
  });
}
