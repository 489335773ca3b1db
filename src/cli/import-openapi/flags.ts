import type { Command } from "commander";
import { collect, command } from "../frame.js";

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

export const importOpenApiCommand = withImportFlags(
  command("import-openapi", "Add tools for the operations of an OpenAPI document"),
)
  .option("--with <feature>", "tool-search: list a search tool in place of the tools", collect)
  .argument("<file-or-url>", "Swagger 2.0 or OpenAPI 3.0 to 3.2, as JSON or YAML")
  .action(async (source, flags) => (await import("./run.js")).run(source, flags));
