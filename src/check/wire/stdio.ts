import { setTimeout as sleep } from "node:timers/promises";
import { start } from "../../system/process.js";
import { end, keepTail } from "../child.js";
import { Halt, type Observation } from "../findings.js";
import { quote } from "../text.js";
import { answers, type Message, Meter, type Reply, responseTo, type Wire } from "./wire.js";

export interface Launch {
  command: readonly string[];
  cwd: string;
  env?: Record<string, string>;
}

export interface StdioWire extends Wire {
  /** The lines on stdout that were not JSON-RPC. */
  noise: string[];
  /** Closes stdin, and tells whether the server then ended in time. */
  exitsWithin(seconds: number): Promise<boolean>;
  close(): Promise<void>;
}

/** The timer does not keep this process alive. */
const after = <T>(seconds: number, value: T): Promise<T> =>
  sleep(seconds * 1000, value, { ref: false });

export function openStdio({ command, cwd, env }: Launch, timeout: number): StdioWire {
  const [program = "", ...args] = command;
  const child = start(program, args, { cwd, env, buffer: false });
  const stderr = keepTail(child.stderr);
  const deadline = after(timeout, timeout);
  const meter = new Meter();
  const noise: string[] = [];
  const asked: Message[] = [];
  let lastId = 0;
  let isOpen = false;
  const waiting = new Map<unknown, (reply: Reply) => void>();
  let halt: (observation: Observation) => void;
  const halted = new Promise<Observation>((resolve) => (halt = resolve));
  const send = (message: Omit<Message, "jsonrpc">): void => {
    child.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
  };
  child.stdin.on("error", () => {});

  function receive(line: string): void {
    let message = meter.parse(line);
    if (!message) {
      noise.push(line);
      // A banner without a line end is glued to the reply, which we would wait for in vain.
      if (line.indexOf("{") > 0) message = meter.parse(line.slice(line.indexOf("{")));
    }
    if (!message) return;
    const { id, method } = message;
    if (method === undefined) {
      // Once the server has answered, an error without an id is a careless reply to a notification.
      for (const [sent, deliver] of waiting) {
        if (isOpen ? id === sent : answers(message, sent)) deliver(message);
      }
      isOpen ||= waiting.has(id);
      waiting.delete(id);
    } else if (id !== undefined) {
      asked.push(message);
      send(responseTo(message));
    }
  }

  let partial = "";
  child.stdout.setEncoding("utf8").on("data", (text: string) => {
    try {
      meter.add(text);
      const lines = text.split("\n");
      lines[0] = partial + lines[0];
      partial = lines.pop() ?? "";
      lines.forEach(receive);
    } catch (error) {
      partial = "";
      child.stdout.destroy();
      halt((error as Halt).observation);
    }
  });

  // Its pipes may stay open in a grandchild, so they get a moment to drain and no more.
  const exited = new Promise<void>((resolve) => child.once("exit", () => resolve()));
  void Promise.race([child, exited.then(() => after(1, undefined))]).then((result) => {
    if (child.pid === undefined) {
      return halt({ id: "stdio-not-found", seen: `${quote(program)}: ${result?.code}` });
    }
    const how = child.signalCode ?? `code ${child.exitCode}`;
    halt({ id: "stdio-crash", seen: `It ended with ${how}`, stderr: stderr() });
  });

  return {
    noise,
    asked,
    request(method, params, seconds) {
      const id = ++lastId;
      const replied = new Promise<Reply>((resolve) => waiting.set(id, resolve));
      send({ id, method, params });
      const late = (seconds ? after(seconds, seconds) : deadline).then((limit): Observation => ({
        id: "no-answer",
        seen: `No answer to ${method} in ${limit} s`,
        stderr: stderr(),
      }));
      const failed = Promise.race([halted, late]).then((why) => Promise.reject(new Halt(why)));
      return Promise.race([replied, failed]);
    },
    notify: async (method) => send({ method }),
    exitsWithin(seconds) {
      child.stdin.end();
      return Promise.race([Promise.race([exited, child]).then(() => true), after(seconds, false)]);
    },
    async close() {
      child.stdin.end();
      await end(child);
      // An unfinished message is one that we cut short.
      if (partial && !partial.startsWith("{")) noise.push(partial);
    },
  };
}
