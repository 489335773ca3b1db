import type { Command } from "commander";
import type { ImportOptions, ImportQuestions } from "../../commands/import-openapi.js";
import { UsageError } from "../../core/errors.js";
import {
  collect,
  command,
  type CommonFlags,
  finish,
  isInteractive,
  planFields,
  planText,
  writeOptions,
} from "../frame.js";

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
    .option("--path <path>", "import the operations at or below this path; repeatable", collect)
    .option("--read-only", "import only the operations that read")
    .option("--all", "import every operation, however many")
    .option(
      "--credential <kind>",
      "how every request signs in: bearer, basic, header:NAME, query:NAME or cookie:NAME",
      collect,
    )
    .option(
      "--header <header>",
      'send "NAME: VALUE" with every request, or a new key in Idempotency-Key; repeatable',
      collect,
    )
    .option("--api-name <name>", "names the API's file and settings (default: from its title)")
    .option(
      "--allow-ref <folder-or-url>",
      "let references read from there too; repeatable",
      collect,
    );

/** On `create-mcp-server`, these flags mean nothing without a document. */
export function checkImportFlags(flags: ImportFlags & { openapi?: string }): void {
  const { openapi, baseUrl, tag, operation, path, readOnly, all, credential, header } = flags;
  const given = [
    baseUrl,
    tag,
    operation,
    path,
    readOnly,
    all,
    credential,
    header,
    flags.apiName,
    flags.allowRef,
  ];
  if (openapi || !(openapi === "" || given.some(Boolean))) return;
  throw new UsageError("The document is missing. Give it with --openapi FILE_OR_URL.");
}

/** The questions for what the flags leave open, if there is a terminal to ask them on. */
export const importQuestions = async (flags: CommonFlags): Promise<ImportQuestions | undefined> =>
  isInteractive(flags) ? import("./ask.js") : undefined;

export const importOpenApiCommand = withImportFlags(
  command("import-openapi", "Add tools for the operations of an OpenAPI document"),
)
  .option("--with <feature>", "tool-search: list a search tool in place of the tools", collect)
  .argument("<file-or-url>", "Swagger 2.0 or OpenAPI 3.0 to 3.2, as JSON or YAML")
  .action(async (source: string, flags: CommonFlags & ImportFlags) => {
    const { importIntoProject } = await import("../../commands/import-openapi.js");
    const { importText } = await import("./report.js");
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
  });
