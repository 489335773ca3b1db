// A subject's server as a child process.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";

const running = new Set();
process.on("exit", () => running.forEach((server) => server.signal("SIGKILL")));

function portInJsonLog(line) {
  return line.includes('"msg":"listening"') ? JSON.parse(line).port : undefined;
}

export class Server {
  /** Its stderr, and over HTTP its stdout too, through every restart. */
  log = "";

  constructor(command, env, portIn = portInJsonLog) {
    Object.assign(this, { command, env, portIn });
  }

  /** It gets a process group of its own, so that signals reach what a wrapper has started. */
  spawn() {
    const [program, ...args] = this.command;
    const options = { env: this.env, cwd: this.env.HOME, detached: true };
    const child = (this.child = spawn(program, args, options));
    running.add(this);
    child.stdin.on("error", () => {});
    child.stderr.on("data", (data) => (this.log += data));
    this.exited = once(child, "close").then(([code]) => (running.delete(this), code));
    return this;
  }

  /** Starts it, and waits until it serves HTTP. If it exits instead, this throws with its log. */
  async listen() {
    const { child, exited } = this.spawn();
    child.stdout.on("data", (data) => (this.log += data));
    this.port = await new Promise((listening, failed) => {
      for (const stream of [child.stdout, child.stderr]) {
        createInterface(stream).on("line", (line) => {
          const port = this.portIn(line);
          if (port) listening(Number(port));
        });
      }
      exited.then((code) => failed(new Error(`It exited with ${code}:\n${this.log}`)), failed);
    });
    this.url = `http://127.0.0.1:${this.port}/mcp`;
    return this;
  }

  signal(name) {
    try {
      if (running.has(this)) process.kill(-this.child.pid, name);
    } catch (error) {
      if (error.code !== "ESRCH") throw error;
    }
  }

  /** Gives the exit code. */
  stop(signal = "SIGKILL") {
    this.signal(signal);
    return this.exited;
  }
}
