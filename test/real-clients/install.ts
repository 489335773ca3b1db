import { createHash } from "node:crypto";
import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { execa } from "execa";

export const versions = {
  "@anthropic-ai/claude-code": "2.1.358",
  "@openai/codex": "0.177.3",
  "@google/gemini-cli": "0.72.0",
};

const manifest = JSON.stringify({ private: true, dependencies: versions });
const folder = join(
  process.env.XDG_CACHE_HOME || join(homedir(), ".cache"),
  "create-mcp-server-ci",
  `clients-${createHash("sha256").update(manifest).digest("hex").slice(0, 8)}`,
);

export const installed = (path) => join(folder, "node_modules", path);

/** The clients take 800 MB, so they are installed once per machine, outside the project. */
export async function installClients() {
  const done = join(folder, "complete");
  if (existsSync(done)) return;
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, "package.json"), manifest);
  await execa("npm", ["install", "--ignore-scripts", "--no-audit", "--no-fund"], { cwd: folder });
  writeFileSync(done, "");
}
