// CPU per call of a generated Go server, beside one on the bare SDK and one on mark3labs/mcp-go.
// The requests are those that real clients send. It reads /proc, so it needs Linux.
//   npm run bench:go [-- CALLS ROUNDS]
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { Agent, request } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { median, repository } from "./support.js";

const [calls = 3000, rounds = 3] = process.argv.slice(2).map(Number);
const CLIENTS = ["Claude Code, http, modern", "Codex, http, legacy", "Gemini CLI, http, legacy"];
const CONNECTIONS = 8;
const TOKEN = "bench-0123456789abcdef";

const recorded = JSON.parse(readFileSync(join(repository, "test/real-clients/requests.json")));
const scratch = mkdtempSync(join(tmpdir(), "bench-go-"));
const children = [];
process.on("exit", () => {
  for (const child of children) child.kill("SIGKILL");
  rmSync(scratch, { recursive: true, force: true });
});

for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => process.exit(1));

/** The rivals are built inside the project, so that the textbook server has our version of the SDK. */
function build() {
  const root = join(scratch, "bench");
  const env = { ...process.env, CGO_ENABLED: "0" };
  const run = (program, args, cwd = root) =>
    execFileSync(program, args, { cwd, env, stdio: "pipe" });
  const flags = "--language go --tools hello --store memory --yes --no-install --no-git".split(" ");
  run(process.execPath, ["scripts/build.js"], repository);
  run(process.execPath, ["bin/create-mcp-server.js", root, ...flags], repository);
  cpSync(join(repository, "bench/go"), join(root, "cmd"), { recursive: true });
  run("go", ["get", "github.com/mark3labs/mcp-go/server@v1.10.0"]);
  run("go", ["build", "-o", "build/", "./cmd/..."]);
  return (name) => join(root, "build", name);
}

async function start(binary, more = {}) {
  const settings = { PORT: "0", MCP_AUTH_TOKENS: `ann:${TOKEN}`, MCP_RATE_LIMIT: "100000000" };
  const child = spawn(binary, ["http"], { env: { ...settings, ...more } });
  children.push(child);
  const [line] = await once(child.stderr, "data");
  child.stderr.resume();
  return { pid: child.pid, port: JSON.parse(line).port, agent: new Agent({ keepAlive: true }) };
}

/** User and system time, which the kernel counts in hundredths of a second. */
function cpuMicroseconds({ pid }) {
  const fields = readFileSync(`/proc/${pid}/stat`, "utf8").split(" ");
  return (Number(fields[13]) + Number(fields[14])) * 10_000;
}

async function cpuPerCall(server, client, count) {
  const { headers, body } = structuredClone(recorded[client]["tools/call"]);
  Object.assign(body.params, { name: "hello", arguments: { name: "Ada" } });
  if (headers["mcp-name"]) headers["mcp-name"] = "hello";
  headers.authorization = `Bearer ${TOKEN}`;
  const { port, agent } = server;
  const options = { host: "127.0.0.1", port, path: "/mcp", method: "POST", headers, agent };

  let left = count;
  async function keepCalling() {
    while (left-- > 0) {
      const [response] = await once(request(options).end(JSON.stringify(body)), "response");
      const reply = await text(response);
      if (!reply.includes('"greeting":"Hello, Ada!"')) throw new Error(`${client} got: ${reply}`);
    }
  }
  const before = cpuMicroseconds(server);
  await Promise.all(Array.from({ length: CONNECTIONS }, keepCalling));
  return (cpuMicroseconds(server) - before) / count;
}

const binary = build();
// Ours sets GOGC=400 for itself, so the textbook server is measured with that too.
const servers = {
  ours: await start(binary("server")),
  textbook: await start(binary("textbook")),
  "textbook, GOGC=400": await start(binary("textbook"), { GOGC: "400" }),
  "mcp-go": await start(binary("mark3labs")),
};

console.log(`µs of CPU per call, and ours as a multiple: median of ${rounds} × ${calls} calls\n`);
console.log(`| Client | ${Object.keys(servers).join(" | ")} |\n${"| --- ".repeat(5)}|`);
for (const client of CLIENTS) {
  const samples = Object.values(servers).map((server) => ({ server, times: [] }));
  for (const { server } of samples) await cpuPerCall(server, client, 300);
  for (let round = 0; round < rounds; round++) {
    for (const { server, times } of samples) times.push(await cpuPerCall(server, client, calls));
  }
  const [ours, ...others] = samples.map(({ times }) => median(times));
  const cells = others.map((time) => `${Math.round(time)} (${(ours / time).toFixed(2)}×)`);
  console.log(`| ${client} | ${Math.round(ours)} | ${cells.join(" | ")} |`);
}
process.exit(0);
