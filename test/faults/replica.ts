// A server as a child process. The benchmarks use this too, so it imports no test runner.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { appendFileSync, copyFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";

export const USERS = ["ann", "bo", "cy"];
export const tokenOf = (user) => `token-of-${user}-0123456789abcdef`;

export function addFixtureTools(repository, root) {
  const fixtures = join(repository, "test/faults/fixture-tools.ts");
  copyFileSync(fixtures, join(root, "src/tools/fixtures.ts"));
  appendFileSync(join(root, "src/tools/index.ts"), 'export * from "./fixtures.js";\n');
}

const running = new Set();
process.on("exit", () => running.forEach((child) => child.kill("SIGKILL")));

export class Replica {
  /** What it should never do: exit unasked, hit a bug, or log a password. */
  problems = [];

  /** `command` is a program and its arguments, which serve HTTP. */
  constructor(command, env) {
    this.command = command;
    this.env = {
      PORT: "0",
      MCP_AUTH: "token",
      MCP_RATE_LIMIT: "1000000",
      MCP_AUTH_TOKENS: USERS.map((user) => `${user}:${tokenOf(user)}`).join(),
      ...env,
    };
  }

  async start() {
    const options = { env: this.env, stdio: ["ignore", "ignore", "pipe"] };
    const [program, ...args] = this.command;
    const child = (this.child = spawn(program, args, options));
    const password = URL.parse(this.env.MCP_STORE_URL)?.password;
    const last = [];
    running.add(child);
    this.asked = false;
    this.port = await new Promise((listening, failed) => {
      createInterface(child.stderr).on("line", (line) => {
        if (last.push(line) > 20) last.shift();
        if (line.includes('"msg":"listening"')) listening(JSON.parse(line).port);
        if (/"error_id"|"not awaited"|"request failed"|Warning:/.test(line))
          this.problems.push(line);
        if (password && line.includes(password)) this.problems.push(`logged a password: ${line}`);
      });
      child.on("error", failed);
      child.on("exit", (code, signal) => {
        running.delete(child);
        const problem = `a replica exited with ${code ?? signal}:\n${last.join("\n")}`;
        if (!this.asked) this.problems.push(problem);
        failed(new Error(problem));
      });
    });
    return this;
  }

  /** Gives the exit code. */
  async stop(signal = "SIGKILL") {
    this.asked = true;
    if (this.child?.kill(signal)) await once(this.child, "exit");
    return this.child?.exitCode;
  }
}
