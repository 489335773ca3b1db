import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { shellWord } from "../core/text.js";
import { manifest, packageRoot } from "./own-package.js";

/** How to start mcp-gen in a new shell, which lacks the folders that npx and the like put on PATH. */
export function mcpGenCommand(): string {
  // Another package may have a command of the same name, but not both of ours.
  const installed = (process.env.PATH ?? "")
    .split(delimiter)
    .filter((folder) => !folder.includes("node_modules"))
    .some((folder) => Object.keys(manifest.bin).every((name) => existsSync(join(folder, name))));
  return installed ? "mcp-gen" : `node ${shellWord(join(packageRoot, "bin", "mcp-gen.js"))}`;
}
