import { existsSync } from "node:fs";
import { dirname } from "node:path";
import { execa } from "execa";
import { afterEach, beforeAll, expect, test, vi } from "vitest";
import { smokeTest } from "../../src/check/smoke.js";
import { formatSmoke } from "../../src/cli/check/report.js";
import { scratch, scratchEnv } from "../support/cli.js";
import { cachedInspector } from "./inspector.js";
import { events, isRunning, serverPath } from "./support.js";

let inspector;
beforeAll(async () => {
  inspector = await cachedInspector();
});
afterEach(() => vi.unstubAllEnvs());

async function smoke(fault, options = {}) {
  const cwd = scratch();
  vi.stubEnv("HOME", scratch());
  const report = await smokeTest({
    inspector,
    cwd,
    command: [process.execPath, serverPath("sdk"), fault],
    transports: ["stdio", "http"],
    auth: "token",
    store: "memory",
    ...options,
  });
  const failed = report.cells.filter((cell) => !cell.ok);
  const names = failed.map(({ era, transport }) => `${era} ${transport}`);
  return { report, failed, names, events: events(cwd) };
}

const call = { name: "list_notes", arguments: {} };

test("four cells list and call, on a throwaway store, and leave nothing behind", async () => {
  vi.stubEnv("MCP_STORE_URL", "postgres://127.0.0.1/real");
  vi.stubEnv("HTTP_PROXY", "http://127.0.0.1:9");
  const { report, events } = await smoke("none", { store: "sqlite", call });

  expect(formatSmoke(report).split("\n")).toEqual([
    "✔ stdio modern  2 tools, called list_notes",
    "✔ stdio legacy  2 tools, called list_notes",
    "✔ http  modern  2 tools, called list_notes",
    "✔ http  legacy  2 tools, called list_notes",
  ]);
  expect(report).toMatchObject({ ok: true, tools: ["list_notes", "erase_notes"] });
  const calls = events.filter(({ event }) => event !== "start");
  expect(calls.map(({ event }) => event)).toEqual(Array(4).fill("list_notes"));
  for (const { store, pid } of events) {
    expect(store).toMatch(/^sqlite:/);
    expect(existsSync(dirname(store.slice("sqlite:".length)))).toBe(false);
    expect(isRunning(pid)).toBe(false);
  }
});

test("connect(new StdioServerTransport()) fails the modern cell, and the printed command repeats it", async () => {
  const { report, failed, names } = await smoke("connect", { transports: ["stdio"] });
  expect(report.ok).toBe(false);
  expect(names).toEqual(["modern stdio"]);
  const { repeat, message } = failed[0].failure;
  const again = await execa(repeat, { shell: true, reject: false, env: scratchEnv() });
  expect(again.exitCode).toBe(1);
  expect(JSON.parse(again.stderr).error.message).toBe(message);
});

test("a crash shows the server's stderr in every cell, without its escapes", async () => {
  const { report, failed } = await smoke("crash");
  expect(failed.map(({ failure }) => failure.stderr)).toEqual(
    Array(4).fill("cannot open the ledger\\u{7}"),
  );
  expect(formatSmoke(report)).toMatch(/http legacy failed: The server ended \(code 3\)/);
  expect(failed[3].failure.repeat).toMatch(/mcp-gen check --inspector$/);
});

test("lists that disagree fail", async () => {
  const { failed, names } = await smoke("uneven", { transports: ["http"], auth: "none" });
  expect(names).toEqual(["legacy http"]);
  expect(failed[0].failure.message).toContain('"old_notes" is listed in legacy http but not in');
});

test("a tool error fails its cell, in the tool's words", async () => {
  const { failed } = await smoke("tool-error", { transports: ["http"], call });
  expect(failed).toHaveLength(2);
  expect(failed[0].failure.message).toContain("no notebook");
});

test("OAuth runs against a throwaway issuer, whose tokens name this server only", async () => {
  const options = { transports: ["http"], auth: "oauth", store: "redis" };
  const { report } = await smoke("none", options);
  expect(report.ok).toBe(true);
  expect(report.notes).toEqual([
    expect.stringContaining("memory store: the connection to redis was not tried"),
    expect.stringContaining("throwaway issuer"),
  ]);
  expect((await smoke("audience", options)).failed).toHaveLength(2);
});

test("a store URL gets one start and no call", async () => {
  const storeUrl = "redis://:hunter2@127.0.0.1/1";
  const { report, events } = await smoke("none", {
    transports: ["http"],
    store: "redis",
    storeUrl,
    call,
  });
  expect(report).toMatchObject({ ok: true, store: { ok: true }, notes: [] });
  expect(events.filter(({ store }) => store === storeUrl)).toMatchObject([{ event: "start" }]);
});

test("a store that is down fails the test, and its password is not shown", async () => {
  const storeUrl = "redis://:hunter2@127.0.0.1/down";
  const { report, names } = await smoke("none", {
    transports: ["stdio"],
    store: "redis",
    storeUrl,
  });
  expect(names).toEqual([]);
  expect(report).toMatchObject({ ok: false, store: { ok: false } });
  expect(formatSmoke(report)).toMatch(/store failed:.*cannot open the ledger/s);
  expect(JSON.stringify(report)).not.toContain("hunter2");
});

test("a store that the server refuses shows the way out, and the shell's setting is taken", async () => {
  const options = { transports: ["stdio"], store: "redis", storeUrl: "redis://127.0.0.1/lossy" };
  const { report } = await smoke("none", options);
  expect(formatSmoke(report)).toMatch(/store failed:.*set MCP_STORE_ALLOW_LOSS=true/s);

  vi.stubEnv("MCP_STORE_ALLOW_LOSS", "true");
  expect((await smoke("none", options)).report.ok).toBe(true);
});
