import { existsSync, readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { parse } from "dotenv";
import { StartupError } from "../../api/errors.js";

/** A file's text, or "" if there is no such file. */
export function readText(file: URL): string {
  if (!existsSync(file)) return "";
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(readFileSync(file));
  } catch (error) {
    throw new StartupError(`Cannot read ${fileURLToPath(file)} as UTF-8: ${String(error)}`);
  }
}

/** Adds the settings of `.env` to the environment. What is set there already wins. */
export function loadEnvFile(root: URL): void {
  const settings = Object.entries(parse(readText(new URL(".env", root))));
  for (const [name, value] of settings) {
    // The parser takes the lines after an open quote, or after a bare "name:", for that name's value.
    const swallowed = /^[ \t]*(?:export +)?(MCP_[A-Z_]+) *=/im.exec(value)?.[1];
    if (swallowed) {
      throw new StartupError(
        `In .env, the line of ${swallowed} has become part of the value of "${name}". Close that one's quote, or start its line with #.`,
      );
    }
  }
  for (const [name, value] of settings) process.env[name] ||= value;
  // Whoever typed mcp_auth=token meant MCP_AUTH.
  for (const [name, value] of settings) process.env[name.toUpperCase()] ||= value;
}
