import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { shellWord } from "../core/text.js";
import { packageRoot } from "./own-package.js";

/** How to start mcp-gen in a new shell, which lacks the folders that npx and the like put on PATH. */
export function mcpGenCommand(): string {
  const installed = (process.env.PATH ?? "")
    .split(delimiter)
    .some((folder) => !folder.includes("node_modules") && existsSync(join(folder, "mcp-gen")));
  return installed ? "mcp-gen" : `node ${shellWord(join(packageRoot, "bin", "mcp-gen.js"))}`;
}
