import { stripVTControlCharacters } from "node:util";
import { spawn } from "@lydell/node-pty";
import { expect, onTestFinished, vi } from "vitest";
import { binPath, scratchEnv } from "./cli.js";

export const [enter, down, ctrlC] = ["\r", "\x1b[B", "\x03"];
export const patience = { timeout: 30_000, interval: 20 };

/** Runs one of our commands in a real pseudo-terminal. */
export async function terminal(name, args, cwd, env = {}) {
  const options = { cwd, cols: 200, rows: 50, env: { ...scratchEnv(), ...env } };
  const child = spawn(process.execPath, [binPath(name), ...args], options);
  let raw = "";
  let running = true;
  child.onData((data) => (raw += data));
  const exitCode = new Promise((resolve) => child.onExit((exit) => resolve(exit.exitCode)));
  void exitCode.then(() => (running = false));
  onTestFinished(() => void (running && child.kill()));
  let seen = 0;
  const unseen = () => stripVTControlCharacters(raw.slice(seen));
  return {
    exitCode,
    raw: () => raw,
    /** Waits for new output that holds `text`, then types. */
    async on(text, ...keys) {
      await vi.waitFor(() => expect(unseen()).toContain(text), patience);
      if (keys.length > 0) seen = raw.length;
      for (const key of keys) child.write(key);
    },
  };
}
