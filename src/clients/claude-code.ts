// Claude Code rewrites ~/.claude.json all the time it runs, so only its own command changes that file.
import { StepError, UsageError } from "../core/errors.js";
import { shellWord } from "../core/text.js";
import { run } from "../system/process.js";
import type { Entry } from "./document.js";

export const commandLine = (words: string[]): string =>
  words.map((word) => shellWord(word)).join(" ");

export const addCommand = (name: string, entry: Entry): string[] => [
  "claude",
  "mcp",
  "add-json",
  "--scope",
  "user",
  name,
  JSON.stringify(entry),
];

export async function runAddCommand(words: string[]): Promise<void> {
  const { ok, exitCode, output } = await run(words[0]!, words.slice(1), { timeout: 60_000 });
  if (ok) return;
  const cause = exitCode === undefined ? "could not be run" : `failed: ${output.trim()}`;
  const command = commandLine(words);
  throw new StepError(
    `Claude Code's user settings are changed by its own command, which ${cause}. Where Claude Code is installed, run:\n\n${command}`,
    { command },
  );
}

/** Its command cannot replace an entry in one step, and a failed second step would lose it. */
export function changeByHand(file: string, name: string, entry: Entry): UsageError {
  const command = [["claude", "mcp", "remove", "--scope", "user", name], addCommand(name, entry)]
    .map(commandLine)
    .join("\n");
  return new UsageError(
    `${file} has another entry "${name}", and only Claude Code should change that file. To replace the entry, run:\n\n${command}`,
    { file, command },
  );
}
