import { command } from "../frame.js";

export const bundleCommand = command("bundle", "Make a .mcpb file that Claude Desktop installs")
  .option("--out <file>", "where to write it (default: NAME.mcpb in the project)")
  .action(async (flags) => (await import("./run.js")).run(flags));
