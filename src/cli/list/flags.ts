import { command } from "../frame.js";
import { withServerFlags } from "../server-flags.js";

export const listCommand = withServerFlags(
  command("list", "List the tools, resources and prompts of this project or any server", {
    writes: false,
  }),
)
  .usage("[options] [--url URL | -- COMMAND ARGS]")
  .argument("[command...]", "a stdio server to start (default: this project)")
  .action(async (words, flags) => (await import("./run.js")).run(words, flags));
