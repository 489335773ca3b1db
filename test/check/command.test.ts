import { execa } from "execa";
import { expect, test } from "vitest";
import { binPath, mcpGen, scratch, scratchEnv } from "../support/cli.js";
import { listen } from "./servers/http.js";
import { tool } from "./servers/plain.js";
import { events, isRunning, serverPath } from "./support.js";

const stdio = (fault) => ["--", process.execPath, serverPath("stdio"), fault];
const check = (...args) => mcpGen(["check", "--timeout", "50", ...args]);

test("the report is grouped, and has the cause, the fixes and the cost", async () => {
  const { exitCode, stdout } = await check(...stdio("noise"));
  expect(exitCode).toBe(1);
  expect(stdout).toMatch(
    /^notes over stdio: modern and legacy, 2 tools\n\nstdio\n  error stdio-noise: /,
  );
  expect(stdout).toMatch(/- "Server ready"\n +Fix: .*\n +TypeScript: .*\n\n/);
  expect(stdout).toMatch(/costs about \d+ tokens.*count_notes.*✘ 1 error/s);
});

test("a warning fails only under --strict, and --ignore silences it", async () => {
  const { url } = await listen({ token: "a:b", tools: () => [tool({ description: "" })] });
  const flags = ["--json", "--url", url, "--header", "Authorization:  Bearer a:b"];
  const findings = [
    { id: "no-description", level: "warning", group: "Tool design", seen: ["find_notes"] },
  ];
  expect(await check(...flags)).toMatchObject({
    exitCode: 0,
    json: { ok: true, warnings: 1, findings },
  });
  expect(await check(...flags, "--strict")).toMatchObject({ exitCode: 1, json: { ok: false } });
  expect(await check(...flags, "--strict", "--ignore", "tool-name,no-description")).toMatchObject({
    exitCode: 0,
    json: { findings: [], ignored: ["no-description"] },
  });
});

test("--call sends --arguments", async () => {
  const { url, requests } = await listen();
  const { exitCode } = await check(
    "--url",
    url,
    "--call",
    "find_notes",
    "--arguments",
    '{"text":"é"}',
  );
  expect(exitCode).toBe(0);
  expect(requests.map(({ message }) => message?.params)).toContainEqual({
    name: "find_notes",
    arguments: { text: "é" },
    _meta: { progressToken: expect.any(Number) },
  });
});

test("text from the server cannot drive the terminal", async () => {
  const { stdout, stderr, json } = await check("--json", ...stdio("escapes"));
  expect(json.findings.map(({ id }) => id)).toEqual(
    expect.arrayContaining([
      "legacy-only",
      "stdio-noise",
      "unknown-tool-code",
      "tool-name",
      "schema-invalid",
    ]),
  );
  expect(stderr).toContain("\\u{1b}]0;title");
  expect((stdout + stderr).replaceAll("\n", "")).not.toMatch(/[\p{Cc}\p{Cf}]/u);
});

test("Ctrl-C exits 130 and leaves no process", async () => {
  const folder = scratch();
  const args = [binPath("mcp-gen"), "check", "--timeout", "50", ...stdio("stubborn"), folder];
  const child = execa(process.execPath, args, { reject: false, env: scratchEnv() });
  await expect.poll(() => events(folder).length, { timeout: 40_000 }).toBe(2);
  child.kill("SIGINT");
  expect((await child).exitCode).toBe(130);
  await expect
    .poll(() => events(folder).filter(({ pid }) => isRunning(pid)), { timeout: 10_000 })
    .toEqual([]);
});

const url = ["--url", "http://127.0.0.1:9/mcp"];

test.each([
  [[], "name the server"],
  [["--url", "localhost:3000"], "must start with http://"],
  [["http://127.0.0.1:9/mcp"], "Pass it as --url"],
  [[...url, "--", "node"], "not both"],
  [[...url, "--header", "Bearer hunter2"], '"Name: value"'],
  [[...url, "--ignore", "stdout"], "stdio-noise"],
  [[...url, "--timeout", "soon"], "Give seconds"],
  [[...url, "--call", "a", "--arguments", "[]"], "JSON object"],
  [[...url, "--inspector"], "cannot be used with"],
])("%j is a usage error", async (args, words) => {
  const { exitCode, json } = await mcpGen(["check", "--json", ...args]);
  expect(exitCode).toBe(2);
  expect(json.error).toContain(words);
  expect(json.error).not.toContain("hunter2");
});
