// Real servers, before and after check's advice. Needs Python 3 and Go: `npm run test:advice`.
import { join } from "node:path";
import { execa } from "execa";
import { beforeAll, describe, expect, onTestFinished, test, vi } from "vitest";
import { freePort } from "../../../src/system/port.js";
import { scratch } from "../../support/cli.js";
import { atUrl, ids, overStdio } from "../support.js";

const cwd = import.meta.dirname;
const tools = scratch();
const [python, goServer] = [join(tools, "bin/python"), join(tools, "notes")];
const call = { name: "draw_chart", arguments: {} };

beforeAll(async () => {
  await execa("python3", ["-m", "venv", tools]);
  await execa(python, ["-m", "pip", "install", "fastmcp==4.2.11", "mcp==2.4.1"]);
  await execa("go", ["build", "-o", goServer], { cwd: join(cwd, "go") });
  vi.stubEnv("FASTMCP_CHECK_FOR_UPDATES", "off");
});

const overPipes = (command, state) =>
  overStdio("", {
    cwd,
    command: [...command, state, "stdio"],
    call,
    patience: { exit: state === "mended" ? 50 : 2 },
  });

async function overPort([program, ...args], state) {
  const port = await freePort();
  const server = execa(program, [...args, state, String(port)], { cwd, reject: false });
  onTestFinished(() => void server.kill("SIGKILL"));
  const url = `http://127.0.0.1:${port}/mcp`;
  await vi.waitFor(() => fetch(url), { timeout: 60_000, interval: 200 });
  return atUrl(url, { call, headers: { authorization: "Bearer eyJ.test" } });
}

const ofTools = ["schema-untyped", "no-annotations", "result-media-dropped"];
const ofStdio = ["stdio-noise", "stdio-cwd", "stdio-lingers"];
const ofGuards = ["http-foreign-host", "http-foreign-origin"];

describe.each([
  {
    sdk: "FastMCP",
    language: "python",
    command: [python, "fast.py"],
    stdio: [...ofStdio, "schema-ref"],
    http: [...ofGuards, "http-auth-metadata"],
    own: ["unknown-tool-code"],
  },
  {
    sdk: "the official Python SDK",
    language: "python",
    command: [python, "official.py"],
    stdio: [...ofStdio, "schema-ref"],
    http: [...ofGuards, "http-auth-resource"],
    own: ["unknown-tool-code"],
  },
  {
    sdk: "the Go SDK",
    language: "go",
    command: [goServer],
    stdio: ofStdio,
    http: ["legacy-only", ...ofGuards, "http-auth-metadata"],
    own: [],
  },
])("a server on $sdk", ({ language, command, own, ...faults }) => {
  test.each([
    ["stdio", overPipes],
    ["http", overPort],
  ])("is mended over %s by its language's advice", async (transport, check) => {
    const before = await check(command, "faulty");
    const advised = before.findings.filter(({ sdks }) => sdks?.[language]).map(({ id }) => id);
    const after = await check(command, "mended");
    expect(advised).toEqual(expect.arrayContaining([...faults[transport], ...ofTools]));
    // Nothing in the replies of a Go server over HTTP tells its language.
    expect(before.language).toBe(language === "go" && transport === "http" ? undefined : language);
    // What is left is the SDK's own doing.
    expect(ids(after)).toEqual(own);
  });
});
