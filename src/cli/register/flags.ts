import { clientNames } from "../../core/client-names.js";
import { collect, command } from "../frame.js";

export const registerCommand = command("register", "Add this server to a client's config file")
  .argument("<client>", `${clientNames.join(", ")}; several with commas`)
  .argument("[args...]", "after --: the arguments of a stdio server")
  .option("--env <NAME=VALUE>", "a setting of a stdio server; may be repeated", collect)
  .option("--scope <scope>", "project or user (default: project; user for claude-desktop)")
  .option("--transport <transport>", "stdio or http (default: stdio if the server has it)")
  .option("--url <url>", "the HTTP address (default: MCP_PUBLIC_URL, else this machine's)")
  .option("--name <name>", "the entry's name (default: the server's)")
  .option("--replace", "replace an entry of that name even if it is another server's")
  .action(async (list, args, flags) => (await import("./run.js")).run(list, args, flags));
