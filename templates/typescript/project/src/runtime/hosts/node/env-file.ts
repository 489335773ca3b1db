import { existsSync, readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { parse } from "dotenv";
import { StartupError } from "../../api/errors.js";
import { mistakeIn } from "../env-mistakes.js";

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
  const text = readText(new URL(".env", root));
  const parsed = parse(text);
  const mistake = mistakeIn(text, parsed);
  if (mistake) throw new StartupError(`In .env, ${mistake}`);

  const settings = Object.entries(parsed);
  for (const [name, value] of settings) process.env[name] ||= value;
  // Whoever typed mcp_auth=token meant MCP_AUTH.
  for (const [name, value] of settings) process.env[name.toUpperCase()] ||= value;
}
