// node stdio.js FAULT [FOLDER]: the plain server over stdio. It records its processes in FOLDER.
import { spawn } from "node:child_process";
import { appendFileSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { answer, correct, error, result, tool } from "./plain.js";

const [fault, folder] = process.argv.slice(2);
const server = { ...correct };
const record = (pid) =>
  folder && appendFileSync(join(folder, "events.jsonl"), `${JSON.stringify({ pid })}\n`);
const send = (message) => console.log(JSON.stringify({ jsonrpc: "2.0", ...message }));
const forever = () => new Promise(() => setInterval(() => {}, 1000));
const pour = async (text) => {
  for (;;) await new Promise((resolve) => process.stdout.write(text, resolve));
};
const escapes = "\x1b]0;title\x07\x1b[2J\x9b1m\u202e\r";
let onMessage = () => {};

const faults = {
  none() {},
  noise: () => console.log("Server ready"),
  gluedNoise: () => process.stdout.write("Loading..."),
  jsonLog: () => console.log('{"level":"info"}'),
  crash() {
    throw new Error("NOTES_KEY is not set");
  },
  crashLater: () => (server.list = () => process.exit(7)),
  slow: () => sleep(700),
  cwd: () => readFileSync("notes.json"),
  lingers: () => void forever(),
  asksLate() {
    process.stdin.on("end", () => send({ id: "roots", method: "roots/list" }));
    void forever();
  },
  hang: forever,
  flood: () => pour('{"jsonrpc":"2.0","method":"notifications/message"}\n'.repeat(100)),
  endlessLine: () => pour("x".repeat(65_536)),
  loudStderr: () => new Promise((resolve) => process.stderr.write("x".repeat(20e6), resolve)),
  /** Deaf to SIGTERM, with a child that is too. */
  async stubborn() {
    const deaf = 'process.on("SIGTERM", () => {}); setInterval(() => {}, 1000)';
    record(spawn(process.execPath, ["-e", deaf], { stdio: "ignore" }).pid);
    process.on("SIGTERM", () => {});
    await forever();
  },
  /** It ends well, but its child lives on and holds its pipes. */
  orphan() {
    const child = spawn("sleep", ["600"], { stdio: "inherit" });
    record(child.pid);
    child.unref();
  },
  /** Asks the client something, and complains of its notification: neither is a reply. */
  chatty() {
    onMessage = ({ id, method }) => {
      if (method === "notifications/initialized") send({ id: null, ...error(-32601) });
      if (method === "tools/list") send({ id, method: "roots/list" });
    };
  },
  asks() {
    const params = { message: "Sure?", requestedSchema: { type: "object", properties: {} } };
    onMessage = (message) => {
      if (message.params?.name === "find_notes")
        send({ id: "q", method: "elicitation/create", params });
    };
  },
  /** A legacy server that dies of a method that it does not know. */
  brittle: () => (onMessage = ({ method }) => method === "server/discover" && process.exit(1)),
  /** The order is fixed within a process, as with a seeded hash. */
  seeded() {
    const starts = readFileSync(join(folder, "events.jsonl"), "utf8").trim().split("\n").length;
    if (starts > 1) server.tools = () => correct.tools().reverse();
  },
  escapes() {
    console.log(escapes);
    server.name = escapes;
    server.tools = () => [
      tool({
        name: escapes,
        inputSchema: { type: "object", properties: { [escapes]: { type: 1 } } },
      }),
    ];
    server.unknownTool = () => result(escapes);
    onMessage = ({ method }) => {
      if (method !== "server/discover") return;
      console.error(`${escapes}dying`);
      process.exit(1);
    };
  },
};

record(process.pid);
await faults[fault]();
for await (const line of createInterface({ input: process.stdin })) {
  const message = JSON.parse(line);
  onMessage(message);
  const reply = answer(server, message);
  if (reply) send({ id: message.id, ...reply });
}
