import { randomUUID } from "node:crypto";
import { readFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { start, stop } from "../system/process.js";
import { end, keepTail } from "./child.js";
import { quote } from "./text.js";

// Loading the Inspector takes longer than a command does, so one process runs several, each through
// the function that the Inspector's own launcher calls. It also keeps tokens out of `ps`.
const driver = `
const cli = import(process.env.INSPECTOR_CLI);
process.on("message", async ({ id, args }) => {
  const { runCli } = await cli;
  const error = await runCli(["node", "mcp-inspector", ...args]).catch((e) => e?.message || String(e));
  process.send({ id, error });
});`;

const patienceMs = 90_000;

export interface Inspector {
  /** Runs one command of the CLI. Gives its result, or throws what it reported. */
  run(args: string[]): Promise<unknown>;
  /** What it and its stdio servers wrote to stderr. */
  stderr(): string;
  close(): Promise<void>;
}

/** `scratch` takes the results, and stands in for the user's own Inspector settings. */
export function startInspector(entry: string, cwd: string, scratch: string): Inspector {
  // On Node 20 any proxy variable breaks the Inspector's HTTP, even to loopback.
  const inherited = Object.entries(process.env).filter(([name]) => !/^MCP_|_proxy$/i.test(name));
  const child = start(process.execPath, ["--input-type=module", "--eval", driver], {
    cwd,
    ipc: true,
    buffer: false,
    stdin: "ignore",
    stdout: "ignore",
    extendEnv: false,
    env: {
      ...Object.fromEntries(inherited),
      INSPECTOR_CLI: pathToFileURL(entry).href,
      MCP_INSPECTOR_SECRET_STORE: "memory",
      MCP_STORAGE_DIR: scratch,
      MCP_CLIENT_CONFIG_PATH: join(scratch, "client.json"),
      // Node 22 and later then compile the Inspector once per machine.
      NODE_COMPILE_CACHE: join(dirname(entry), ".compiled"),
    },
  });
  const stderr = keepTail(child.stderr);
  const deadline = setTimeout(() => void stop(child), patienceMs);
  const waiting = new Map<string, (error?: string) => void>();
  child.on("message", ({ id, error }: { id: string; error?: string }) => waiting.get(id)?.(error));
  const ended = child.then(
    () => `The Inspector crashed, or had no answer in ${patienceMs / 1000} s.`,
  );

  async function run(args: string[]): Promise<unknown> {
    const id = randomUUID();
    const output = join(scratch, `${id}.json`);
    const answered = new Promise<string | undefined>((resolve) => waiting.set(id, resolve));
    child.send({ id, args: [...args, "--format", "json", "--output", output] }, () => {});
    const error = await Promise.race([answered, ended]);
    if (!error) return JSON.parse(await readFile(output, "utf8"));
    // A tool's own complaint is in its result.
    const result = await readFile(output, "utf8").then(JSON.parse, () => undefined);
    throw new Error(result ? `${error} ${quote(result.content?.[0]?.text)}` : error);
  }

  return {
    run,
    stderr,
    async close() {
      clearTimeout(deadline);
      await end(child);
    },
  };
}
