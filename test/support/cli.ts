import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { homedir, tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { execa } from "execa";
import { afterAll } from "vitest";

export const repository = fileURLToPath(new URL("../..", import.meta.url));

const scratchRoot = realpathSync(mkdtempSync(join(tmpdir(), "mcp-test-")));
afterAll(() => rmSync(scratchRoot, { recursive: true, force: true }));

/** A new empty folder, removed when the test file ends. */
export const scratch = () => mkdtempSync(join(scratchRoot, "s-"));

/** A user's environment with a scratch HOME. npm's cache and settings stay reachable. */
export function scratchEnv(home = scratch()) {
  const inherited = Object.entries(process.env).filter(
    ([name]) =>
      !/^(XDG_|MCP_|VITEST|CI$|NODE_ENV$|npm_config_(user_agent|local_prefix)$)/.test(name),
  );
  return {
    npm_config_cache: join(homedir(), ".npm"),
    npm_config_userconfig: join(homedir(), ".npmrc"),
    ...Object.fromEntries(inherited),
    HOME: home,
    USERPROFILE: home,
    NO_COLOR: "1",
  };
}

/** The path of a command, which build-commands.ts has built from the current source. */
export function binPath(name) {
  return join(repository, "bin", `${name}.js`);
}

const runner =
  (name) =>
  async (args, { env = {}, ...options } = {}) => {
    const result = await execa(process.execPath, [binPath(name), ...args], {
      cwd: scratch(),
      stdin: "ignore",
      reject: false,
      extendEnv: false,
      env: { ...scratchEnv(), ...env },
      ...options,
    });
    const { exitCode, stdout, stderr } = result;
    return {
      exitCode,
      stdout,
      stderr,
      json: args.includes("--json") && stdout ? JSON.parse(stdout) : undefined,
    };
  };

/** Each takes arguments and execa's options, and gives `{ exitCode, stdout, stderr, json }`. */
export const createMcpServer = runner("create-mcp-server");
export const mcpGen = runner("mcp-gen");
