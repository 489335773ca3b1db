import { languages } from "../../core/answers.js";
import { withAnswerFlags } from "../answer-flags.js";
import { command } from "../frame.js";
import { withImportFlags } from "../import-openapi/flags.js";

export const createCommand = command(
  "create-mcp-server",
  "Create an MCP server, build it and prove it works",
)
  .argument("[directory]", "where the project goes")
  .option("--language <language>", `${languages.join(", ")} (default: typescript)`)
  .option("--module <path>", "a Go project's module path (default: the server's name)")
  .option("--name <name>", "the package name (default: from the directory)")
  .option("--platform <platform>", "node, or workers for Cloudflare Workers (default: node)")
  .option("--tools <list>", "shop, hello, none, or your own as NAME:KIND (default: shop)");

withAnswerFlags(createCommand, { showDefaults: true })
  .option(
    "--register <clients>",
    "add it to these clients: claude-code, claude-desktop, cursor, vscode, gemini, codex",
  )
  .option("--no-install", "write the files only")
  .option("--no-smoke", "skip the Inspector smoke test")
  .option("--no-git", "skip git init")
  .action(async (directory, flags) => (await import("./run.js")).run(directory, flags));

withImportFlags(
  createCommand
    .optionsGroup("From an OpenAPI document:")
    .option("--openapi <file-or-url>", "make tools of its operations; --tools is then none"),
);
