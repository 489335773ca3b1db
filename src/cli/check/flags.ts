import { Option } from "commander";
import { collect, command } from "../frame.js";

export const checkCommand = command(
  "check",
  "Find out why an MCP server, in any language, will fail in a client",
  { writes: false },
)
  .usage("[options] [--url URL | -- COMMAND ARGS]")
  .argument("[command...]", "a stdio server to start (default: each transport of this project)")
  .option("--url <url>", "an HTTP server to check")
  .option("--header <header>", 'with --url: "Name: value" to send; repeatable', collect)
  .option("--call <tool>", "also call this tool, once")
  .option("--arguments <json>", "with --call: the tool's arguments (default: {})")
  .option("--name <name>", "the name that clients know the server by (default: its own)")
  .option("--strict", "fail on warnings too")
  .option("--ignore <id>", "silence a rule; repeatable, or several with commas", collect)
  .option("--timeout <seconds>", "how long one connection may take (default: 15)")
  .addOption(
    new Option("--inspector", "repeat this project's smoke test with the MCP Inspector").conflicts([
      "url",
      "call",
      "name",
      "strict",
      "ignore",
      "timeout",
    ]),
  )
  .option("--store-url <url>", "with --inspector: also prove the connection to this store")
  .action(async (words, flags) => (await import("./run.js")).run(words, flags));
