// A built server with a 256 MB heap and a SQLite file, when memory or disk runs short.
import { execFileSync } from "node:child_process";
import { copyFileSync, readFileSync } from "node:fs";
import { connect } from "node:net";
import { join } from "node:path";
import Sqlite from "libsql";
import { beforeAll, expect, onTestFinished, test, vi } from "vitest";
import { buildFixture, launch, launchHttp, TOKEN } from "../runtime/process.js";
import { wire } from "../runtime/wire.js";
import { scratch } from "../support/cli.js";

const isLinux = process.platform === "linux";
const textOf = (result) => result.content[0].text;
const readiness = async ({ url }) => (await fetch(new URL("/readyz", url))).status;

let entry;
beforeAll(async () => {
  const tools = new URL("fixture-tools.ts", import.meta.url);
  entry = await buildFixture((root) => copyFileSync(tools, join(root, "src/tools/fixtures.ts")));
});

test("refuses a record or a result of 100 MB, whatever its shape", async () => {
  const server = await launchHttp(entry);
  for (const shape of ["text", "field", "rows", "bytes", "numbers"]) {
    expect(textOf(await server.call("store_huge", { shape }))).toContain("MCP_MAX_RECORD_CHARS");
    expect(textOf(await server.call("return_huge", { shape }))).toContain("the limit is 40000");
  }
  expect((await server.call("put", { key: "a", chars: 4_999_998 })).isError).toBeUndefined();
});

// The system's own socket buffers would take in most of a smaller result.
test.runIf(isLinux)(
  "holds little of 100 unread streams, all admitted before any had a result",
  async () => {
    const server = await launchHttp(entry);
    const params = { name: "picture", arguments: { crowd: 100 }, _meta: { progressToken: 1 } };
    const { headers, body } = wire("tools/call", params, { token: TOKEN });
    const lines = Object.entries({ ...headers, host: "localhost", "content-length": body.length });
    const head = lines.map((line) => line.join(": ")).join("\r\n");
    for (let count = 0; count < 100; count++) {
      const socket = connect(server.port, "127.0.0.1").on("error", () => {});
      onTestFinished(() => void socket.destroy());
      socket.pause().write(`POST /mcp HTTP/1.1\r\n${head}\r\n\r\n${body}`);
    }
    const isDone = () => server.stderr.split('"tool":"picture"').length > 100;
    await vi.waitUntil(() => isDone() || server.child.signalCode, { timeout: 50_000 });
    expect(server.stderr).not.toContain("out of memory");

    expect((await server.call("picture", { crowd: 1 })).content[0].data).toHaveLength(8_000_000);
    const peakKb = /VmHWM:\s*(\d+)/.exec(
      readFileSync(`/proc/${server.child.pid}/status`, "utf8"),
    )[1];
    expect(peakKb / 1024).toBeLessThan(600); // The results alone are 800 MB.
  },
);

test.runIf(isLinux)("with a full disk it says so, is not ready, and still reads", async () => {
  const server = await launchHttp(entry);
  const limitFiles = (bytes) =>
    execFileSync("prlimit", [`--pid=${server.child.pid}`, `--fsize=${bytes}:`]);
  await server.call("put", { key: "kept", chars: 5 });
  expect(await readiness(server)).toBe(200);

  limitFiles(0);
  const read = () => server.call("size_of", { key: "kept" });
  const write = () => server.call("put", { key: "new", chars: 5 });
  const [before, refused, after] = await Promise.all([read(), write(), read()]);
  expect(textOf(refused)).toContain("store is full");
  expect([before, after].map(textOf)).toEqual(["5 characters", "5 characters"]);
  expect(await readiness(server)).toBe(503);

  limitFiles("unlimited");
  expect((await write()).isError).toBeUndefined();
  expect(await readiness(server)).toBe(200);
});

test("is not ready while another program holds the file's write lock, and still reads", async () => {
  const path = join(scratch(), "store.sqlite");
  const server = await launchHttp(entry, { MCP_STORE_URL: `sqlite:${path}` });
  await server.call("put", { key: "kept", chars: 5 });
  const other = new Sqlite(path, { timeout: 20_000 });
  other.exec("BEGIN IMMEDIATE");
  const [status, read] = await Promise.all([
    readiness(server),
    server.call("size_of", { key: "kept" }),
  ]);
  expect([status, textOf(read)]).toEqual([503, "5 characters"]);
  other.exec("ROLLBACK");
  other.close();
  expect(await readiness(server)).toBe(200);
});

test("takes null for params over stdio", async () => {
  const server = launch(entry, []);
  const clientInfo = { name: "test", version: "1" };
  const params = { protocolVersion: "2025-11-25", capabilities: {}, clientInfo };
  server.send({ jsonrpc: "2.0", id: 1, method: "initialize", params });
  server.send({ jsonrpc: "2.0", id: 2, method: "tools/list", params: null });
  expect((await server.reply(2)).result.tools.map(({ name }) => name)).toContain("put");
});
