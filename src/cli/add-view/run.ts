import { addView, targetWithViews } from "../../commands/add-view.js";
import { readProject } from "../../commands/editing.js";
import { type CommonFlags, finish, planFields, planText, writeOptions } from "../frame.js";
import { readName } from "../item.js";
import { textValue } from "../question.js";

export async function run(
  typed: string | undefined,
  flags: CommonFlags & { tool?: string },
): Promise<void> {
  const options = writeOptions(flags);
  // Nobody should answer questions to learn that this project can have no view.
  targetWithViews(await readProject(options));
  const view = await readName(flags, typed, "invoices");
  const question = { flag: "--tool", message: "Which tool's result does it show?" };
  const tool = await textValue(flags, flags.tool, { ...question, placeholder: "list_invoices" });

  const { name, file, plan, next, conflicts } = await addView({ name: view, tool }, options);
  const lines = [
    `${flags.dryRun ? "Would add" : "Added"} the view ${name}:`,
    planText(flags, plan),
    ...conflicts,
    ...(flags.dryRun ? [] : [`Its page is in ${file}. Next: ${next.join(" && ")}`]),
  ];
  finish(flags, { ok: true, ...planFields(flags, plan), name, file, conflicts }, lines.join("\n"));
}
