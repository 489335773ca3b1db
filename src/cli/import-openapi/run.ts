import { importIntoProject } from "../../commands/import-openapi/index.js";
import { type CommonFlags, finish, planFields, planText, writeOptions } from "../frame.js";
import { type ImportFlags, importQuestions } from "./options.js";
import { importText } from "./report.js";

export async function run(source: string, flags: CommonFlags & ImportFlags): Promise<void> {
  const options = { ...flags, ...writeOptions(flags), source };
  const { plan, report, build } = await importIntoProject(options, await importQuestions(flags));
  // Hundreds of lines would bury what was skipped.
  const listed = flags.dryRun || report.added.length <= 20;
  const changes = plan.changes.filter(({ path }) => listed || !path.startsWith("src/tools/"));
  const text = [
    planText(flags, { ...plan, changes }),
    importText(report),
    plan.changes.length > 0 && !flags.dryRun && `Build the server to use them: ${build}`,
  ];
  finish(
    flags,
    { ok: true, ...planFields(flags, plan), ...report },
    text.filter(Boolean).join("\n"),
  );
}
