import { readProject } from "../../commands/editing.js";
import { editedWarning, remove, removeItem } from "../../commands/remove.js";
import {
  type CommonFlags,
  finish,
  isInteractive,
  planFields,
  planText,
  writeOptions,
} from "../frame.js";
import { textValue } from "../question.js";

/** The edited files that the user agrees to lose: all or none. */
async function askToDelete(edited: string[]): Promise<string[]> {
  if (edited.length === 0) return [];
  const { askYesNo } = await import("../prompts.js");
  return (await askYesNo(`${editedWarning(edited)} Delete them?`)) ? edited : [];
}

export async function run(
  typed: string | undefined,
  flags: CommonFlags & { force?: boolean },
): Promise<void> {
  const options = writeOptions(flags);
  const seen = await readProject(options);
  const question = { flag: "NAME", message: "What should be removed?", placeholder: "shop" };
  const name = await textValue(flags, typed, question);
  // --yes takes the default, which is to keep edited files.
  const mayAsk = !flags.force && !flags.dryRun && isInteractive(flags);
  const agreed = mayAsk ? await askToDelete(removeItem(seen, name).edited) : [];

  const { plan, ...removal } = await remove(name, { ...options, force: flags.force, agreed });
  const { edited, mentionedIn } = removal;
  const lines = [
    planText(flags, plan),
    flags.dryRun && edited[0] && editedWarning(edited),
    mentionedIn[0] && `Still mentioned in: ${mentionedIn.join(", ")}`,
  ];
  finish(
    flags,
    { ok: true, ...planFields(flags, plan), ...removal },
    lines.filter(Boolean).join("\n"),
  );
}
