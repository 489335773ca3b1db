// Claude Code rewrites ~/.claude.json all the time it runs, so only its own command changes that file.
import { isDeepStrictEqual } from "node:util";
import { StepError, UsageError } from "../core/errors.js";
import { commandLine } from "../core/text.js";
import { run } from "../system/process.js";
import type { Entry } from "./document.js";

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
export function changeByHand(file: string, name: string, entry: Entry, merged: Entry): UsageError {
  if (!isDeepStrictEqual(entry, merged)) {
    // The user's own settings may be secret, so they cannot go on a command line.
    const ours = Object.entries(entry).filter(([key, value]) =>
      isDeepStrictEqual(value, merged[key]),
    );
    const snippet = JSON.stringify(Object.fromEntries(ours), null, 2);
    const keep = Object.keys(merged).filter((key) => !isDeepStrictEqual(entry[key], merged[key]));
    return new UsageError(
      `The entry "${name}" in ${file} has settings of your own, which Claude Code's commands would lose. Quit Claude Code and edit the entry: keep ${keep.join(", ")}, and replace the rest with:\n\n${snippet}`,
      { file, snippet },
    );
  }
  const command = [["claude", "mcp", "remove", "--scope", "user", name], addCommand(name, entry)]
    .map(commandLine)
    .join("\n");
  return new UsageError(
    `${file} has another entry "${name}", and only Claude Code should change that file. To replace the entry, run:\n\n${command}`,
    { file, command },
  );
}
