import type { Command } from "commander";
import type { ImportOptions } from "../commands/import-openapi.js";
import { UsageError } from "../core/errors.js";
import type { Project } from "../core/project.js";
import { interruption } from "../system/interrupt.js";
import {
  collect,
  command,
  type CommonFlags,
  finish,
  isInteractive,
  planFields,
  planText,
} from "./frame.js";

export type ImportFlags = Omit<ImportOptions, "source">;

/** The flags that `import-openapi` shares with `create-mcp-server --openapi`. */
export const withImportFlags = (target: Command): Command =>
  target
    .option("--base-url <url>", "where the API is; a bare host keeps the document's path prefix")
    .option("--tag <tag>", "import the operations with this tag; repeatable", collect)
    .option(
      "--operation <id>",
      'import one operation, by id or as "GET /pets"; repeatable',
      collect,
    )
    .option("--all", "import every operation, however many")
    .option("--api-name <name>", "names the API's file and settings (default: from its title)")
    .option(
      "--allow-ref <folder-or-url>",
      "let references read from there too; repeatable",
      collect,
    );

/** On `create-mcp-server`, these flags mean nothing without a document. */
export function checkImportFlags(flags: ImportFlags & { openapi?: string }): void {
  const { openapi, baseUrl, tag, operation, all, apiName, allowRef } = flags;
  if (openapi || !(openapi === "" || baseUrl || tag || operation || all || apiName || allowRef))
    return;
  throw new UsageError("The document is missing. Give it with --openapi FILE_OR_URL.");
}

/** Imports into a project in memory, asking what the flags leave open if there is a terminal. */
export async function runImport(
  project: Project,
  source: string,
  flags: CommonFlags & ImportFlags,
) {
  const { importOpenApi } = await import("../commands/import-openapi.js");
  const { importText } = await import("./import-openapi-report.js");
  const questions = isInteractive(flags)
    ? await import("./import-openapi-questions.js")
    : undefined;
  const report = await importOpenApi(project, { ...flags, source }, questions);
  interruption.throwIfAborted();
  return { report, text: importText(report) };
}

export const importOpenApiCommand = withImportFlags(
  command("import-openapi", "Add tools for the operations of an OpenAPI document"),
)
  .argument("<file-or-url>", "Swagger 2.0 or OpenAPI 3.0 to 3.2, as JSON or YAML")
  .action(async (source: string, flags: CommonFlags & ImportFlags) => {
    const { projectPlan } = await import("../core/project.js");
    const { editProject } = await import("./editing.js");

    // Its questions depend on the project, so other commands wait for the answers too.
    const { project, plan, report, outcome } = await editProject(flags, async (project, save) => {
      const { report, text: outcome } = await runImport(project, source, flags);
      const plan = projectPlan(project);
      save(plan);
      return { project, plan, report, outcome };
    });
    // Hundreds of lines would bury what was skipped.
    const listed = flags.dryRun || report.added.length <= 20;
    const changes = plan.changes.filter(({ path }) => listed || !path.startsWith("src/tools/"));
    const build = `Build the server to use them: ${project.answers.packageManager} run build`;
    const text = [
      planText(flags, { ...plan, changes }),
      outcome,
      report.file && !flags.dryRun && build,
    ];
    finish(
      flags,
      { ok: true, ...planFields(flags, plan), ...report },
      text.filter(Boolean).join("\n"),
    );
  });
